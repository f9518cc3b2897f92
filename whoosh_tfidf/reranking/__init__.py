"""Second stages over a window of hits."""

from whoosh_tfidf.reranking.base import Reranker
from whoosh_tfidf.reranking.markov import MarkovReranker, SmoothedMarkovReranker

__all__ = ["MarkovReranker", "Reranker", "SmoothedMarkovReranker"]
