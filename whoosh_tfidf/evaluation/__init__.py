"""Rankings compared on queries with relevance judgments. Needs the `eval` extra."""

from whoosh_tfidf.evaluation.comparison import Comparison, Result, compare
from whoosh_tfidf.evaluation.reading import read_qrels, read_queries
from whoosh_tfidf.evaluation.runs import Run, write_run
from whoosh_tfidf.evaluation.significance import paired_test

__all__ = [
    "Comparison",
    "Result",
    "Run",
    "compare",
    "paired_test",
    "read_qrels",
    "read_queries",
    "write_run",
]
