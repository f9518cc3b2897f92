"""One field under one model: each term's scores, in the form that the kernels take."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import NO_FLOATS, Floats, Ints, repeated
from whoosh_tfidf.errors import FormatError, InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.index.memory import Cache, spare_bytes
from whoosh_tfidf.index.postings import FLOOR, Postings, Statistic, idf
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.kernels.scoring import Part, PostingList, ScoreList
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.weighting.formula import Formula

_WORTH_WEIGHING = 3  # Documents. Rarer terms are most of a vocabulary, and seldom asked for.


class FieldScorer(Cache[bytes, ScoreList]):
    """Gives each term's list. This one weighs its postings, and keeps the scores."""

    def __init__(self, field: FieldStatistics, model: Any) -> None:
        super().__init__()
        self.field, self.model = field, model

    def each(self, terms: TermSet) -> Iterator[ScoreList]:
        """Lists that hold the scores of many terms between them. They are not kept."""
        return map(self.compute, terms.tolist())

    def prepare(self) -> None:
        """Work out now what the first searches would stop for."""

    def located(self, term: bytes) -> ScoreList | None:
        """The term's list, if that is over the field's own postings."""
        return None

    def explain(self, term: bytes, docnum: int) -> Explanation | None:
        postings = self.field.postings(term)
        if docnum not in postings.docnums:
            return None
        at = postings.docnums.searchsorted(docnum)
        factors = self._factors(postings)
        if postings.boosts is not None:
            factors["index boost"] = postings.boosts
        details = tuple(
            Explanation(float(np.broadcast_to(values, len(postings.tf))[at]), name)
            for name, values in factors.items()
        )
        score = self[term].find(postings.docnums[at : at + 1])[1].item()
        name = f"{self.field.name}:{self.field.index.schema[self.field.name].from_bytes(term)}"
        return Explanation(score, f"{name} by {self._model_name()}", details, "formula")

    def compute(self, term: bytes) -> ScoreList:
        postings = self.field.postings(term)
        scores = self._scores(term, postings) if len(postings.docnums) else NO_FLOATS
        return Matches(postings.docnums, scores).as_list(self.field.index.size)

    def _scores(self, term: bytes, postings: Postings) -> Floats:
        raise NotImplementedError

    def _factors(self, postings: Postings) -> dict[str, Statistic]:
        return {"tf": postings.tf}

    def _model_name(self) -> str:
        return type(self.model).__name__


class FormulaScorer(FieldScorer):
    """For any formula. Its weights are normalised, floored and boosted."""

    model: Formula

    def each(self, terms: TermSet) -> Iterator[ScoreList]:
        if not self.model.is_elementwise:
            yield from super().each(terms)
            return
        for _, postings in self.field.batches(terms):
            if len(postings.docnums):
                scores = self._scores(b"", postings)
                order = np.lexsort((-scores, postings.docnums))
                docnums, best = np.unique(postings.docnums[order], return_index=True)
                yield Matches(docnums, scores[order[best]]).as_list(self.field.index.size)

    def prepare(self) -> None:
        if self.model.unit_length:
            self._norms()
        vocabulary, full = self.field.all_terms(), self.nbytes + spare_bytes() // 2
        counts = self.field.posting_counts(vocabulary)
        for at in np.argsort(-counts)[: np.count_nonzero(counts >= _WORTH_WEIGHING)].tolist():
            if self.nbytes >= full:
                break
            self[vocabulary[at]]

    def _scores(self, term: bytes, postings: Postings) -> Floats:
        weights = self._weights(postings)
        if self.model.unit_length:
            norms = self._norms()[postings.docnums]
            weights = np.divide(weights, norms, out=np.zeros(len(norms)), where=norms > 0)
        if weights.min() < FLOOR:
            # Whoosh drops hits that score 0, so the floor keeps them, and keeps them in order.
            weights = np.maximum(weights, FLOOR * postings.tf / postings.max_tf)
        return np.ascontiguousarray(
            weights if postings.boosts is None else weights * postings.boosts
        )

    def _weights(self, postings: Any) -> Floats:
        weights = np.asarray(self.model.weights(postings), np.float64)
        if weights.shape != postings.tf.shape:
            weights = np.full(postings.tf.shape, weights)
        if not math.isfinite(weights.max(initial=0)):
            raise InputError(f"{self.model!r} gave a weight that is not a finite number.")
        return weights

    def _norms(self) -> Floats:
        def measure() -> Floats:
            field, squares = self.field, np.zeros(self.field.index.size)
            if self.model.is_elementwise:
                batches: Iterator[Postings] = (postings for _, postings in field.batches())
            else:
                batches = map(field.postings, field.vocabulary.tolist())
            for postings in batches:
                if len(postings.docnums):
                    np.add.at(squares, postings.docnums, self._weights(postings) ** 2)
            return np.sqrt(squares)

        return self.field.index.memo.of(("norms", self.field.name, self.model.settings()), measure)

    def _factors(self, postings: Postings) -> dict[str, Statistic]:
        factors = self.model.factors(postings)
        if self.model.unit_length:
            factors["vector length"] = self._norms()[postings.docnums]
        return factors

    def _model_name(self) -> str:
        return repr(self.model)


@dataclass(slots=True)
class _Sample:
    """Stands in for `Postings`, with the statistics that a separable formula may use."""

    tf: Statistic
    max_tf: Statistic
    length: Statistic
    mean_length: float
    doc_count: int = 2
    df: float = 1.0
    cf: float = 1.0

    @property
    def idf(self) -> Statistic:
        return idf(self.doc_count, self.df)


_PART_BYTES = 5_000
_ONE = np.float64(1)
_PREPARED = 64  # `prepare` reads the terms that are in one of so many documents, or more.


class SeparableScorer(FormulaScorer):
    """Keeps no weights. The formula runs once over all shapes, and once for each (df, cf)."""

    def __init__(self, field: FieldStatistics, model: Formula) -> None:
        super().__init__(field, model)
        self._size, mean_length = field.index.size, field.mean_length or 1.0
        unit = _term_factor(model, mean_length, 2, (1, 1.0))
        if not 0 < unit < math.inf:
            raise ArithmeticError("The formula gives no weight to a document of one word.")
        self._term_factors = Cache(partial(_term_factor, model, mean_length, field.index.doc_count))
        self._parts, self._lowest = [], math.inf
        for part, first in zip(field.parts, field.offsets, strict=False):
            shapes = part.shape_tfs, part.shape_max_tfs, part.shape_lengths
            tf, max_tf, length = (values.astype(np.float64) for values in shapes)
            sample = _Sample(tf, max_tf, length, mean_length)
            weights = self._weights(sample) / unit
            self._lowest = min(self._lowest, float(weights.min(initial=math.inf)))
            live = field.index.live[first:][: len(part.length)].view(np.uint8)
            self._parts.append(_part(part, first, live, weights, tf))
            self.fixed_bytes += weights.nbytes + tf.nbytes + _PART_BYTES
        self._finders = [part.terms.number for part in field.parts]
        self._nowhere = [-1] * len(field.parts)
        self._absent = ScoreList(PostingList(self._parts, self._nowhere, self._size), 0.0)

    def each(self, terms: TermSet) -> Iterator[ScoreList]:
        for at, numbers in enumerate(terms.numbers.T.tolist()):
            yield self._mapped(numbers) or super().compute(terms[at])

    def prepare(self) -> None:
        vocabulary = self.field.all_terms()
        common = self.field.posting_counts(vocabulary) * _PREPARED > self._size
        for term in vocabulary.subset(common.nonzero()[0]).tolist():
            self.field.index.top_k.of_sum([self[term]], 1, None)

    def located(self, term: bytes) -> ScoreList | None:
        scores = self[term]
        return scores if scores.postings.parts is self._parts else None

    def compute(self, term: bytes) -> ScoreList:
        numbers = [find(term) for find in self._finders]
        if numbers == self._nowhere:
            return self._absent
        return self._mapped(numbers) or super().compute(term)

    def _mapped(self, numbers: list[int]) -> ScoreList | None:
        """None for a term whose weights may be under the floor."""
        try:
            postings = PostingList(self._parts, numbers, self._size)
        except IndexError as error:
            raise FormatError(
                f"A .tfidf file of the index is damaged. Delete it. {error}"
            ) from None
        if not postings.df:
            return ScoreList(postings, 0.0)
        factor = self._term_factors[postings.df, postings.cf]
        is_clear = factor * self._lowest >= FLOOR and 0 < factor < math.inf
        return ScoreList(postings, factor) if is_clear else None


def _part(arrays: FieldArrays, first: int, live: Ints, weights: Floats, tfs: Floats) -> Part:
    count, heaviest = len(arrays.docnums), float(weights.max(initial=0))
    terms = arrays.posting_starts, arrays.position_starts
    postings = arrays.docnums, repeated(arrays.shapes, count), repeated(arrays.boosts, count)
    least, most = arrays.boost_range
    return Part(first, live, terms, postings, (weights, tfs), (heaviest * least, heaviest * most))


def _term_factor(
    model: Formula, mean_length: float, doc_count: int, counts: tuple[int, float]
) -> float:
    """The weight of a term with this (df, cf) in a document of one word."""
    df, cf = counts
    sample: Any = _Sample(_ONE, _ONE, _ONE, mean_length, doc_count, float(df), cf)
    return float(model.weights(sample))
