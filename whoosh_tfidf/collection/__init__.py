"""A ready-made index with search-box queries, snippets and suggestions.

Nothing is imported here, so that `rankings` can be used on its own.
"""
