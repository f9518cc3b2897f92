"""Second stages over a window of hits."""

from whoosh_tfidf.stages.base import Reranker
from whoosh_tfidf.stages.markov import MarkovReranker, SmoothedMarkovReranker

__all__ = ["MarkovReranker", "Reranker", "SmoothedMarkovReranker"]
