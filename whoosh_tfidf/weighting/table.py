"""Weights for plain strings, with no index."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from whoosh import analysis, fields

from whoosh_tfidf.arrays import NO_INTS
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.labels import label_arrays, labels_in
from whoosh_tfidf.weighting.base import Weighting, scorer_of
from whoosh_tfidf.weighting.models import MaxTfIdf


def weight_table(
    texts: Iterable[str],
    words: Iterable[str] | None = None,
    weighting: Weighting = MaxTfIdf(),
    categories: Iterable[Any] | None = None,
    analyzer: analysis.Analyzer | None = None,
) -> dict[str, dict[int, float]]:
    """`{word: {text number: weight}}`, for the texts that hold each word.

    `words` defaults to every term. `categories` gives each text a label, a list of them or None.
    """
    texts = _strings("texts", texts)
    if not isinstance(weighting, Weighting):
        raise TypeError(f"weighting must be a model such as MaxTfIdf(), not {weighting!r}.")
    if categories is None and weighting.category_field is not None:
        raise InputError(f"{weighting!r} needs labels: pass categories, with one for each text.")
    labels = [None] * len(texts) if categories is None else list(categories)
    if len(labels) != len(texts):
        raise InputError(f"There are {len(texts)} texts, but {len(labels)} categories.")

    analyzer = analyzer or analysis.RegexTokenizer(r"\w+") | analysis.LowercaseFilter()
    kind = fields.TEXT(analyzer, phrase=False)
    schema = fields.Schema(text=kind)
    schema.add("*", fields.ID, glob=True)  # Any name will do for the field with the labels.
    field = IndexStatistics(schema, [_Texts(kind, texts, labels)]).field("text")
    lists = scorer_of(field, weighting)

    def weights_of(term: bytes) -> list[tuple[int, float]]:
        return Matches(*lists[term].read()).pairs()

    if words is None:
        return {term.decode(): dict(weights_of(term)) for term in field.vocabulary.tolist()}

    def weigh(word: str) -> dict[int, float]:
        total: dict[int, float] = defaultdict(float)
        for term in kind.process_text(word, mode="query"):
            for number, weight in weights_of(term.encode()):
                total[number] += weight
        return dict(sorted(total.items()))

    return {word: weigh(word) for word in _strings("words", words)}


def _strings(name: str, values: Iterable[str]) -> list[str]:
    items = [None] if isinstance(values, str) else list(values)
    if not all(isinstance(item, str) for item in items):
        raise TypeError(f"{name} must be a list of strings.")
    return items  # type: ignore[return-value]


class _Texts:
    """Stands in for a segment."""

    def __init__(self, kind: fields.FieldType, texts: Sequence[str], labels: Sequence[Any]) -> None:
        self.doc_count, self.deleted = len(texts), NO_INTS
        self._kind, self._texts, self._labels = kind, texts, labels

    def indexed_fields(self) -> list[str]:
        return ["text"]

    def postings(self, field: str) -> FieldArrays:
        rows = sorted(
            (term, docnum, tf, weight)
            for docnum, text in enumerate(self._texts)
            for term, tf, weight, _ in self._kind.index(text)
        )
        dfs = Counter(row[0] for row in rows)
        docnums, tfs = (np.array([row[at] for row in rows], np.int64) for at in (1, 2))
        weights, counts = np.array([row[3] for row in rows]), np.array([*dfs.values()], np.int64)
        return FieldArrays.build(self.doc_count, list(dfs), counts, docnums, tfs, weights)

    def column(self, field: str) -> Any:
        raise NotImplementedError("Plain texts have no columns.")

    def labels(self, field: str) -> FieldArrays:
        return label_arrays(self.doc_count, labels_in(fields.ID(), self._labels))
