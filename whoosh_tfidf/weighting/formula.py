"""What a weighting formula is, and what it can promise."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

from whoosh_tfidf.arrays import Floats
from whoosh_tfidf.index.postings import Postings, Statistic

Scores = Floats
Weights = TypeVar("Weights", bound=Callable[..., Scores])


def elementwise(weights: Weights) -> Weights:
    """Promise that a formula only combines its statistics posting by posting.

    It is then also given many terms at once, which speeds up prefixes and cosine norms.
    """
    weights.elementwise = True  # type: ignore[attr-defined]
    return weights


def separable(weights: Weights) -> Weights:
    """Promise that a formula is f(tf, max_tf, length, mean_length) · g(df, cf, doc_count).

    Searches then need no weights in memory. One that reads any other statistic is only elementwise.
    """
    weights.separable = True  # type: ignore[attr-defined]
    return elementwise(weights)


class Formula:
    @property
    def unit_length(self) -> bool:
        """Whether to scale each document's vector of weights to length 1."""
        return False

    @property
    def category_field(self) -> str | None:
        """The field that the formula takes labels from."""
        return None

    def weights(self, term: Postings) -> Scores:
        """The term's weight in each document that holds it."""
        raise NotImplementedError(f"{type(self).__name__} must define weights(self, term).")

    def factors(self, term: Postings) -> dict[str, Statistic]:
        """The statistics that an explanation shows."""
        shown: dict[str, Statistic] = {"tf": term.tf, "max_tf": term.max_tf, "len": term.length}
        return shown | {"df": term.df, "N": term.doc_count, "idf": term.idf}

    @property
    def is_elementwise(self) -> bool:
        return hasattr(self.weights, "elementwise")

    @property
    def is_separable(self) -> bool:
        return hasattr(self.weights, "separable") and not self.unit_length

    def settings(self) -> tuple[type, Hashable]:
        """Equal for models that give equal weights, even if one is changed between searches."""
        return type(self), _frozen(object.__getstate__(self))  # Unlike vars(), it has slots too.


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return tuple((key, _frozen(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return tuple(map(_frozen, value))
    if isinstance(value, np.ndarray):
        return value.tobytes()
    try:
        hash(value)
    except TypeError:
        return frozenset(value) if isinstance(value, set) else object()  # That equals nothing.
    return value
