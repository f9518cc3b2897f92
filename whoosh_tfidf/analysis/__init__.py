"""Text to tokens."""

from whoosh_tfidf.analysis.analyzers import LANGUAGES, Analyzer, analyzer, settled_chinese

__all__ = ["LANGUAGES", "Analyzer", "analyzer", "settled_chinese"]
