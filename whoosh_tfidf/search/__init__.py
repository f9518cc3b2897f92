"""A Whoosh query tree to matches and scores; top-k; the searcher; explanations."""

from whoosh_tfidf.search.opening import open_searcher, prepare, with_ranking
from whoosh_tfidf.search.results import RankedResults
from whoosh_tfidf.search.searcher import RankingSearcher

__all__ = ["RankedResults", "RankingSearcher", "open_searcher", "prepare", "with_ranking"]
