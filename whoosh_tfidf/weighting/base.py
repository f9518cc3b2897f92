"""Turns a formula into a Whoosh weighting model."""

import copy
import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from whoosh.scoring import BaseScorer, WeightingModel
from whoosh.searching import Searcher

from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.index.postings import Postings
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.weighting.formula import Formula, Scores, separable
from whoosh_tfidf.weighting.scorer import FieldScorer, FormulaScorer, SeparableScorer


class Weighting(Formula, WeightingModel):
    """A weighting model. Subclass it and write `weights`."""

    def scorer(self, searcher: Searcher, fieldname: str, text: Any, qf: int = 1) -> BaseScorer:
        top = searcher.get_parent()
        field = statistics_of(top.reader()).field(fieldname)
        offset = next((first for leaf, first in top.leaf_searchers() if leaf is searcher), 0)
        segment = range(offset, offset + searcher.doc_count_all())
        return _Scorer(scorer_of(field, self), searcher.schema[fieldname].to_bytes(text), segment)


@dataclass(frozen=True)
class Presence(Weighting):
    """For filters, negations and positions, which need documents and no model."""

    @separable
    def weights(self, term: Postings) -> Scores:
        return term.tf


def scorer_of(field: FieldStatistics, model: Formula) -> FieldScorer:
    """Shared by all searchers that use an equal model."""

    def make() -> FieldScorer:
        own = copy.copy(model)  # The scorer must not follow later changes to the model.
        if own.is_separable:
            with suppress(AttributeError, ArithmeticError):  # It is not, with these settings.
                return SeparableScorer(field, own)
        return FormulaScorer(field, own)

    if model.category_field is not None:
        field.index.field_type(model.category_field)
    return field.index.memo.of(("scores", field.name, model.settings()), make)


class _Scorer(BaseScorer):
    """Gives no bounds, because Whoosh loses hits and can hang when it skips blocks by them."""

    def __init__(self, scorer: FieldScorer, term: bytes, segment: range) -> None:
        self._scorer, self._term, self._segment = scorer, term, segment

    @cached_property
    def _scores(self) -> dict[int, float]:
        # Not before it is needed: Whoosh makes scorers for filters too.
        return dict(Matches(*self._scorer[self._term].read()).within(self._segment).pairs())

    def score(self, matcher: Any) -> float:
        return self._scores.get(matcher.id(), 0.0)

    def max_quality(self) -> float:
        return math.inf

    def block_quality(self, matcher: Any) -> float:
        return math.inf
