"""A Whoosh query tree to matches and scores; top-k; the searcher; explanations."""

from whoosh_tfidf.searcher.opening import open_searcher, prepare, with_ranking
from whoosh_tfidf.searcher.results import RankedResults
from whoosh_tfidf.searcher.searcher import RankingSearcher

__all__ = ["RankedResults", "RankingSearcher", "open_searcher", "prepare", "with_ranking"]
