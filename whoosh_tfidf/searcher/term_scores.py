"""The scores of terms, under one of our models or under any other Whoosh model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from whoosh import scoring
from whoosh.searching import Searcher

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.postings import Postings
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.segments.columns import rounded_lengths
from whoosh_tfidf.weighting import Scores, Weighting, elementwise
from whoosh_tfidf.weighting.matches import Matches


@dataclass(frozen=True)
class Presence(Weighting):
    """For filters and negations, which need documents and no model."""

    @elementwise
    def weights(self, term: Postings) -> Scores:
        return term.tf


class TermScores:
    """One field under one of our models."""

    def __init__(self, field: FieldStatistics, model: Weighting) -> None:
        self.field = field
        self.model = model
        self.table: Mapping[bytes, Matches] = model.table(field)

    def of_each(self, terms: TermSet) -> Iterator[Matches]:
        """The scores of many terms, in pieces, in no order, and with documents repeated."""
        for postings in self.model.batches(self.field, terms):
            yield Matches(postings.docnums, self.model.scores(postings))

    def explain(self, term: bytes, docnum: int) -> Explanation | None:
        matches = self.table[term]
        at = int(matches.docnums.searchsorted(docnum))
        if at == len(matches) or matches.docnums[at] != docnum:
            return None
        postings = self.field.postings(term)
        factors = self._factors(postings)
        if postings.boosts is not None:
            factors["index boost"] = postings.boosts
        details = tuple(
            Explanation(float(np.broadcast_to(values, len(matches))[at]), name)
            for name, values in factors.items()
        )
        name = f"{self.field.name}:{self.field.index.schema[self.field.name].from_bytes(term)}"
        return Explanation(matches.scores.item(at), f"{name} by {self._name()}", details, "formula")

    def _factors(self, postings: Postings) -> dict[str, Any]:
        return self.model.factors(postings)

    def _name(self) -> str:
        return repr(self.model)


class WhooshTermScores(TermScores):
    """Asks the model's own scorers. They may hold any state, so searchers share nothing."""

    def __init__(self, field: FieldStatistics, model: scoring.WeightingModel, searcher: Searcher):
        self.field = field
        self.model = model
        self.table = Cache(self._score)
        self._searcher = searcher

    def of_each(self, terms: TermSet) -> Iterator[Matches]:
        return map(self._score, terms.tolist())

    def _factors(self, postings: Postings) -> dict[str, Any]:
        return {"tf": postings.tf}

    def _name(self) -> str:
        return type(self.model).__name__

    def _score(self, term: bytes) -> Matches:
        postings, name = self.field.postings(term), self.field.name
        weights = postings.tf if postings.boosts is None else postings.tf * postings.boosts
        everywhere = Matches(postings.docnums, weights.astype(np.float32).astype(np.float64))
        scores = [np.empty(0)]
        for leaf, offset in self._searcher.leaf_searchers():
            if part := everywhere.within(range(offset, offset + leaf.doc_count_all())):
                scorer = self.model.scorer(leaf, name, term)
                if type(scorer) in (
                    scoring.BM25FScorer,
                    scoring.TF_IDFScorer,
                    scoring.WeightScorer,
                ):
                    scores.append(self._score_at_once(scorer, leaf, offset, part))
                else:
                    matcher = leaf.reader().postings(name, term, scorer=scorer)
                    scores.append(_score_one_by_one(matcher, part.docnums))
        return Matches.of_term(postings.docnums, np.concatenate(scores), signed=True)

    def _score_at_once(self, scorer: Any, leaf: Searcher, offset: int, weights: Matches) -> Floats:
        """These scorers are plain arithmetic, which works on arrays as it stands."""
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


def term_scores(field: FieldStatistics, model: Any, searcher: Searcher) -> TermScores:
    while type(model) is scoring.MultiWeighting:
        model = model.weightings.get(field.name, model.default)
    if isinstance(model, Weighting) and type(model).scorer is Weighting.scorer:
        return TermScores(field, model)
    return WhooshTermScores(field, model, searcher)
