"""Formulas as pure array functions, and the Whoosh model around them."""

from whoosh_tfidf.index.postings import FLOOR
from whoosh_tfidf.weighting.base import Weighting
from whoosh_tfidf.weighting.categories import ClassTfIdf, TfIdfIg
from whoosh_tfidf.weighting.formula import Scores, elementwise, separable
from whoosh_tfidf.weighting.models import BlendedTfIdf, Bm25, CosineTfIdf, LengthTfIdf, MaxTfIdf

__all__ = [
    "FLOOR",
    "BlendedTfIdf",
    "Bm25",
    "ClassTfIdf",
    "CosineTfIdf",
    "LengthTfIdf",
    "MaxTfIdf",
    "Scores",
    "TfIdfIg",
    "Weighting",
    "elementwise",
    "separable",
]
