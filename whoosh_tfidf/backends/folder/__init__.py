"""A collection in a folder: a Whoosh index with a ready-made schema."""
