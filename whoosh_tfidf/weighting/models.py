"""The models that need no labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from whoosh_tfidf.checks import check_choice, check_number
from whoosh_tfidf.index.postings import Postings, Statistic
from whoosh_tfidf.weighting.base import Weighting
from whoosh_tfidf.weighting.formula import Scores, elementwise, separable


@dataclass(frozen=True)
class MaxTfIdf(Weighting):
    """TF·IDF with each count divided by the largest count in its document, or for its term."""

    smoothing: float = 0.0
    over: Literal["document", "collection"] = "document"

    def __post_init__(self) -> None:
        check_number("smoothing", self.smoothing, 0, 1)
        check_choice("over", self.over, "document", "collection")

    @separable
    def weights(self, term: Postings) -> Scores:
        tf = term.tf / self._max_tf(term)
        if self.smoothing:
            tf = self.smoothing + (1 - self.smoothing) * tf
        return tf * term.idf

    def factors(self, term: Postings) -> dict[str, Statistic]:
        return super().factors(term) | {"max_tf": self._max_tf(term)}

    def _max_tf(self, term: Postings) -> Statistic:
        return term.max_tf if self.over == "document" else term.collection_max_tf


@dataclass(frozen=True)
class LengthTfIdf(Weighting):
    """TF·IDF with each count divided by the document's length."""

    @separable
    def weights(self, term: Postings) -> Scores:
        return term.tf / term.length * term.idf


@dataclass(frozen=True)
class CosineTfIdf(Weighting):
    """TF·IDF with each document's vector scaled to unit length."""

    unit_length = True

    @elementwise
    def weights(self, term: Postings) -> Scores:
        return term.tf * term.idf


@dataclass(frozen=True)
class Bm25(Weighting):
    """The baseline, on exact lengths and live documents."""

    k1: float = 1.2
    b: float = 0.75

    def __post_init__(self) -> None:
        check_number("k1", self.k1, 0)
        check_number("b", self.b, 0, 1)

    @separable
    def weights(self, term: Postings) -> Scores:
        norm = 1 - self.b + self.b * term.length / term.mean_length
        return self._idf(term) * term.tf / (term.tf + self.k1 * norm)

    def factors(self, term: Postings) -> dict[str, Statistic]:
        return super().factors(term) | {"idf": self._idf(term), "mean len": term.mean_length}

    def _idf(self, term: Postings) -> Statistic:
        return np.log(1 + (term.doc_count - term.df + 0.5) / (term.df + 0.5))


@dataclass(frozen=True)
class BlendedTfIdf(Weighting):
    """Max-normalised TF, length-normalised TF and the term's average frequency, together."""

    @separable
    def weights(self, term: Postings) -> Scores:
        x = term.tf * np.log2(1 + 2 * term.mean_length / term.length)
        tf = 0.1 * term.tf / term.max_tf + 0.9 * x / (1 + x)
        return tf * (term.idf * np.sqrt(term.cf / term.df))

    def factors(self, term: Postings) -> dict[str, Statistic]:
        return super().factors(term) | {"cf": term.cf, "mean len": term.mean_length}
