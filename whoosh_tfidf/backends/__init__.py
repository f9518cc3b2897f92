"""Where a collection keeps its documents, and how it searches them there."""
