"""Text to tokens."""

from whoosh_tfidf.analysis.analyzers import LANGUAGES, Analyzer, analyzer

__all__ = ["LANGUAGES", "Analyzer", "analyzer"]
