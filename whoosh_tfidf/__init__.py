"""Exact, fast TF·IDF ranking and keyword-order re-ranking for Whoosh."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whoosh_tfidf.analysis import analyzer
    from whoosh_tfidf.backends.page import Hit, Page, Snippet
    from whoosh_tfidf.collection.collection import Collection
    from whoosh_tfidf.errors import (
        ClosedError,
        DocumentError,
        FormatError,
        LimitError,
        UnknownDocumentError,
        UnknownFieldError,
    )
    from whoosh_tfidf.explanation import Explanation
    from whoosh_tfidf.index.memory import set_cache_size
    from whoosh_tfidf.index.postings import Postings
    from whoosh_tfidf.index.registry import release
    from whoosh_tfidf.mining.similarity import Similarity
    from whoosh_tfidf.searcher import RankingSearcher, open_searcher, prepare, with_ranking
    from whoosh_tfidf.server import create_app as create_app
    from whoosh_tfidf.stages import MarkovReranker, SmoothedMarkovReranker
    from whoosh_tfidf.weighting import (
        BlendedTfIdf,
        Bm25,
        ClassTfIdf,
        CosineTfIdf,
        LengthTfIdf,
        MaxTfIdf,
        Scores,
        TfIdfIg,
        Weighting,
        elementwise,
    )
    from whoosh_tfidf.weighting.table import weight_table
    from whoosh_tfidf.writing import bulk_writer

__all__ = [
    "BlendedTfIdf",
    "Bm25",
    "ClassTfIdf",
    "ClosedError",
    "Collection",
    "CosineTfIdf",
    "DocumentError",
    "Explanation",
    "FormatError",
    "Hit",
    "LengthTfIdf",
    "LimitError",
    "MarkovReranker",
    "MaxTfIdf",
    "Page",
    "Postings",
    "RankingSearcher",
    "Scores",
    "Similarity",
    "SmoothedMarkovReranker",
    "Snippet",
    "TfIdfIg",
    "UnknownDocumentError",
    "UnknownFieldError",
    "Weighting",
    "analyzer",
    "bulk_writer",
    "elementwise",
    "open_searcher",
    "prepare",
    "release",
    "set_cache_size",
    "weight_table",
    "with_ranking",
]

# Each name loads on first use, so that a script pays only for what it calls.
_MODULES = {
    "analysis": "analyzer",
    "collection.collection": "Collection",
    "mining.similarity": "Similarity",
    "backends.page": "Hit Page Snippet",
    "errors": "ClosedError DocumentError FormatError LimitError UnknownDocumentError"
    " UnknownFieldError",
    "explanation": "Explanation",
    "stages": "MarkovReranker SmoothedMarkovReranker",
    "searcher": "RankingSearcher open_searcher prepare with_ranking",
    "server": "create_app",  # Not in __all__, where `import *` would need its extra.
    "index.memory": "set_cache_size",
    "index.postings": "Postings",
    "index.registry": "release",
    "weighting": "BlendedTfIdf Bm25 ClassTfIdf CosineTfIdf LengthTfIdf MaxTfIdf"
    " Scores TfIdfIg Weighting elementwise",
    "weighting.table": "weight_table",
    "writing": "bulk_writer",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
