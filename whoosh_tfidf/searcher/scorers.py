"""Scores terms under any Whoosh model: ours by their formula, and others by their own scorers."""

import weakref
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from whoosh import scoring
from whoosh.searching import Searcher

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.engine.matching import Matcher, Seams
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.index.postings import Postings
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.segments.columns import rounded_lengths
from whoosh_tfidf.weighting.base import Weighting, scorer_of
from whoosh_tfidf.weighting.scorer import FieldScorer

# These are plain arithmetic, which works on arrays as it stands.
_ARITHMETIC = scoring.BM25FScorer, scoring.TF_IDFScorer, scoring.WeightScorer


def matcher_for(searcher: Searcher, model: scoring.WeightingModel, seams: Seams) -> Matcher:
    """It serves as long as the searcher lives. A strong reference would make a cycle."""
    make_scorer = partial(_scorer, weakref.proxy(searcher))
    return Matcher(statistics_of(searcher.reader()), model, make_scorer, seams)


def _scorer(searcher: Searcher, field: FieldStatistics, model: Any) -> FieldScorer:
    while type(model) is scoring.MultiWeighting:
        model = model.weightings.get(field.name, model.default)
    if isinstance(model, Weighting) and type(model).scorer is Weighting.scorer:
        return scorer_of(field, model)
    return _WhooshScorer(field, model, searcher)


class _WhooshScorer(FieldScorer):
    """Asks the model's own scorers. They may hold any state, so searchers share nothing."""

    def __init__(self, field: FieldStatistics, model: scoring.WeightingModel, searcher: Searcher):
        super().__init__(field, model)
        self._searcher = searcher

    def _scores(self, term: bytes, postings: Postings) -> Floats:
        weights = postings.tf if postings.boosts is None else postings.tf * postings.boosts
        everywhere = Matches(postings.docnums, weights.astype(np.float32).astype(np.float64))
        scores = []
        for leaf, offset in self._searcher.leaf_searchers():
            part = everywhere.within(range(offset, offset + leaf.doc_count_all()))
            if len(part.docnums):
                scorer = self.model.scorer(leaf, self.field.name, term)
                if type(scorer) in _ARITHMETIC:
                    scores.append(self._score_at_once(scorer, leaf, offset, part))
                else:
                    matcher = leaf.reader().postings(self.field.name, term, scorer=scorer)
                    scores.append(_score_one_by_one(matcher, part.docnums))
        if np.isnan(joined := np.concatenate(scores)).any():
            raise InputError(f"{type(self.model).__name__} gave a score that is not a number.")
        return joined

    def _score_at_once(self, scorer: Any, leaf: Searcher, offset: int, weights: Matches) -> Floats:
        if not isinstance(scorer, scoring.BM25FScorer):
            return scorer.score(_Weights(weights.scores))
        key = "rounded lengths", self.field.name, offset
        lengths = self.field.index.memo.of(key, lambda: rounded_lengths(leaf.reader(), key[1]))
        return scorer._score(weights.scores, lengths[weights.docnums])


@dataclass
class _Weights:
    """Stands in for a matcher."""

    values: Floats

    def weight(self) -> Floats:
        return self.values


def _score_one_by_one(matcher: Any, docnums: Ints) -> Floats:
    scores = []
    for docnum in docnums.tolist():
        while matcher.id() < docnum:
            matcher.next()
        scores.append(matcher.score())
    return np.array(scores, np.float64)
