"""The models that use category labels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from whoosh_tfidf.checks import check_choice
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.postings import Postings, Statistic
from whoosh_tfidf.weighting.base import Weighting
from whoosh_tfidf.weighting.formula import Scores, elementwise


@dataclass(frozen=True)
class _LabelWeighting(Weighting):
    field: str

    def __post_init__(self) -> None:
        if not isinstance(self.field, str) or not self.field:
            raise InputError(f"field must name the field that holds labels, not {self.field!r}.")

    @property
    def category_field(self) -> str:
        return self.field


@dataclass(frozen=True)
class TfIdfIg(_LabelWeighting):
    """TF·IDF times how much the term says about the category."""

    gain: Literal["ig", "ratio"] = "ig"
    normalize: Literal["max", "cosine"] = "max"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("gain", self.gain, "ig", "ratio")
        check_choice("normalize", self.normalize, "max", "cosine")

    @property
    def unit_length(self) -> bool:
        return self.normalize == "cosine"

    @elementwise
    def weights(self, term: Postings) -> Scores:
        tf = term.tf if self.unit_length else term.tf / term.max_tf
        return tf * term.idf * self._gain(term)

    def factors(self, term: Postings) -> dict[str, Statistic]:
        name = "gain" if self.gain == "ig" else "gain ratio"
        return super().factors(term) | {name: self._gain(term)}

    def _gain(self, term: Postings) -> Statistic:
        return term.gain(self.field) if self.gain == "ig" else term.gain_ratio(self.field)


@dataclass(frozen=True)
class ClassTfIdf(_LabelWeighting):
    """Length-normalised TF averaged over the document's class, after Zhou, Yu and Guo (2015)."""

    @elementwise
    def weights(self, term: Postings) -> Scores:
        return term.class_mean(self.field, self.shares(term))

    def factors(self, term: Postings) -> dict[str, Statistic]:
        class_tf = term.class_mean(self.field, self._tf(term))
        return super().factors(term) | {"idf": self._idf(term), "class tf": class_tf}

    def shares(self, term: Postings) -> Scores:
        """Each document's own weight. The model gives their mean over a class."""
        return self._tf(term) * self._idf(term)

    @staticmethod
    def _tf(term: Postings) -> Scores:
        return term.tf / term.length

    @staticmethod
    def _idf(term: Postings) -> Statistic:
        return np.log(term.doc_count / term.df + 0.01)
