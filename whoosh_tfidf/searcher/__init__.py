"""Whoosh's searcher, results, collectors and queries, as an adapter to the engine."""

from whoosh_tfidf.searcher.opening import open_searcher, prepare, with_ranking
from whoosh_tfidf.searcher.searcher import RankingSearcher

__all__ = ["RankingSearcher", "open_searcher", "prepare", "with_ranking"]
