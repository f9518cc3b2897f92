"""Stored schemas name `word_analyzer` by this path, so it is part of the format."""

from whoosh_tfidf.backends.folder.schema import word_analyzer

__all__ = ["word_analyzer"]
