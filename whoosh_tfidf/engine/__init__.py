"""The one pipeline: match, filter, top-k, stages, sort, facets and explain."""
