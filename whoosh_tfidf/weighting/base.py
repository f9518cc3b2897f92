"""Turns a formula into a Whoosh weighting model."""

import copy
import math
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from whoosh.scoring import BaseScorer, WeightingModel
from whoosh.searching import Searcher

from whoosh_tfidf.arrays import NO_FLOATS, Floats
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.postings import Postings, Statistic
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.weighting.matches import Matches

FLOOR = 1e-9

Scores = Floats
Formula = TypeVar("Formula", bound=Callable[..., Scores])


def elementwise(formula: Formula) -> Formula:
    """Promise that a formula only combines its statistics posting by posting.

    It is then also given many terms at once, which speeds up prefixes and cosine norms.
    """
    formula.elementwise = True  # type: ignore[attr-defined]
    return formula


class Weighting(WeightingModel):
    """A weighting model. Subclass it and write `weights`."""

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
        shown |= {"df": term.df, "N": term.doc_count, "idf": term.idf}
        if self.unit_length:
            shown["vector length"] = self._norms(term.field)[term.docnums]
        return shown

    def scores(self, term: Postings) -> Scores:
        """The formula's weights, normalised, floored and boosted."""
        if not len(term.docnums):
            return NO_FLOATS
        weights = self._checked_weights(term)
        if self.unit_length:
            norms = self._norms(term.field)[term.docnums]
            weights = np.divide(weights, norms, out=np.zeros(len(norms)), where=norms > 0)
        if weights[weights.argmin()] < FLOOR:
            # Whoosh drops hits that score 0, so the floor keeps them, and keeps them in order.
            weights = np.maximum(weights, FLOOR * term.tf / term.max_tf)
        return weights if term.boosts is None else weights * term.boosts

    def table(self, field: FieldStatistics) -> Cache[bytes, Matches]:
        """Each term's scores, shared by all searchers that use an equal model."""
        if self.category_field is not None:
            field.index.field_type(self.category_field)
        # A copy fills the table, which must not follow later changes to this model.
        return field.index.memo.of(
            ("scores", field.name, self._settings()),
            lambda: Cache(partial(copy.copy(self)._matches, field)),
        )

    def batches(self, field: FieldStatistics, terms: TermSet) -> Iterator[Postings]:
        """The postings of many terms, in the largest pieces that the formula can take."""
        if getattr(self.weights, "elementwise", False):
            return (postings for _, postings in field.batches(terms))
        return map(field.postings, terms.tolist())

    def scorer(self, searcher: Searcher, fieldname: str, text: Any, qf: int = 1) -> BaseScorer:
        top = searcher.get_parent()
        field = statistics_of(top.reader()).field(fieldname)
        offset = 0 if searcher is top else top._offset_for_subsearcher(searcher)
        term = searcher.schema[fieldname].to_bytes(text)
        return _Scorer(self.table(field), term, range(offset, offset + searcher.doc_count_all()))

    def _matches(self, field: FieldStatistics, term: bytes) -> Matches:
        postings = field.postings(term)
        return Matches.of_term(postings.docnums, self.scores(postings), postings.boosts is not None)

    def _checked_weights(self, term: Postings) -> Scores:
        weights = np.asarray(self.weights(term), np.float64)
        if weights.shape != term.tf.shape:
            weights = np.full(term.tf.shape, weights)
        if not math.isfinite(weights[weights.argmax()]):
            raise InputError(f"{self!r} gave a weight that is not a finite number.")
        return weights

    def _norms(self, field: FieldStatistics) -> Floats:
        def measure() -> Floats:
            squares = np.zeros(field.index.size)
            for postings in self.batches(field, field.vocabulary):
                if len(postings.docnums):
                    np.add.at(squares, postings.docnums, self._checked_weights(postings) ** 2)
            return np.sqrt(squares)

        return field.index.memo.of(("norms", field.name, self._settings()), measure)

    def _settings(self) -> tuple[type, Hashable]:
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


class _Scorer(BaseScorer):
    """Gives no bounds, because Whoosh loses hits and can hang when it skips blocks by them."""

    def __init__(self, table: Cache[bytes, Matches], term: bytes, segment: range) -> None:
        self._table, self._term, self._segment = table, term, segment

    @cached_property
    def _scores(self) -> dict[int, float]:
        # Not before it is needed: Whoosh makes scorers for filters too.
        return dict(self._table[self._term].within(self._segment).pairs())

    def score(self, matcher: Any) -> float:
        return self._scores.get(matcher.id(), 0.0)

    def max_quality(self) -> float:
        return math.inf

    def block_quality(self, matcher: Any) -> float:
        return math.inf
