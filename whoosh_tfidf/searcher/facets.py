"""Whoosh's facets as arrays of keys, for sorting, grouping and collapsing."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from whoosh import columns, fields, sorting

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.labels import Labels
from whoosh_tfidf.searcher.matcher import ArrayMatcher
from whoosh_tfidf.searcher.plan import mask_of
from whoosh_tfidf.segments.columns import column_values
from whoosh_tfidf.segments.labels import value_terms
from whoosh_tfidf.weighting.matches import Matches, falling

if TYPE_CHECKING:
    from whoosh_tfidf.searcher.searcher import RankingSearcher

_PLAIN_COLUMNS = (
    columns.NumericColumn,
    columns.VarBytesColumn,
    columns.FixedBytesColumn,
    columns.RefBytesColumn,
)


@dataclass(frozen=True)
class Keys:
    """An entry for each match or, where groups overlap, for each of its groups."""

    codes: Ints  # Never negative. They order as the keys do, and are equal where those are.
    key: Callable[[int], Any]  # For an entry: what Whoosh gives as a sorted hit's score.
    name: Callable[[int], Any]  # For an entry: its group's name.
    rows: Ints | None = None  # Where groups overlap: each entry's index among the matches.


def keys_of(
    facet: sorting.FacetType, searcher: RankingSearcher, matches: Matches, overlap: bool = False
) -> Keys:
    """Without `overlap`, each match has one key, as sorting and collapsing need."""
    kind = type(facet)
    keys = None
    if kind is sorting.MultiFacet and len(facet.facets) == 1:
        keys = keys_of(facet.facets[0], searcher, matches, overlap)
    elif kind is sorting.MultiFacet and facet.facets:
        keys = _combined([keys_of(part, searcher, matches) for part in facet.facets])
    elif kind is sorting.FieldFacet:
        keys = _by_field(facet, searcher, matches.docnums)
    elif kind is sorting.ScoreFacet:
        keys = _by_score(matches)
    elif kind in (sorting.QueryFacet, sorting.RangeFacet, sorting.DateRangeFacet):
        keys = _by_query(facet, searcher, matches.docnums)
    if keys is None or (keys.rows is not None and not overlap):
        return _by_categorizer(facet.categorizer(searcher), searcher, matches, overlap)
    return keys


def _by_score(matches: Matches) -> Keys:
    def key(entry: int) -> float:
        return -matches.scores.item(entry)

    return Keys(np.unique(falling(matches.scores), return_inverse=True)[1], key, key)


def _combined(parts: list[Keys]) -> Keys:
    codes = parts[0].codes
    for part in parts[1:]:
        pairs = codes.astype(np.int64) * (int(part.codes.max(initial=0)) + 1) + part.codes
        codes = np.unique(pairs, return_inverse=True)[1]
    return Keys(
        codes,
        lambda entry: tuple(part.key(entry) for part in parts),
        lambda entry: tuple(part.name(entry) for part in parts),
    )


@dataclass(frozen=True)
class _Coded:
    """A field's distinct values in order, and each document's index among them."""

    values: Any
    codes: Ints

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.values.nbytes


def _by_field(facet: sorting.FieldFacet, searcher: RankingSearcher, docnums: Ints) -> Keys | None:
    index, name = searcher.statistics, facet.fieldname
    kind = index.field_type(name)
    if kind.format is None and kind.column_type is None:
        raise InputError(
            f"Field {name!r} is neither indexed nor sortable. To sort or group by its stored"
            f" values, use StoredFieldFacet({name!r})."
        )
    in_column = bool(searcher.reader().has_column(name))
    if in_column and type(kind.column_type) not in _PLAIN_COLUMNS:
        return None
    if facet.allow_overlap:
        return None if isinstance(kind, fields.NUMERIC) else _by_terms(index.field(name), docnums)
    if in_column:
        coded = index.memo.of(("column", name), lambda: _column_codes(searcher, name))
    else:
        coded = index.memo.of(("last terms", name), lambda: _term_codes(index.field(name), kind))
    codes, count = coded.codes.take(docnums), len(coded.values)

    def key(entry: int) -> Any:
        code = codes.item(entry)
        if not in_column or (facet.reverse and not kind.column_type.reversible):
            return -code if facet.reverse else code
        return -coded.values.item(code) if facet.reverse else coded.values.item(code)

    def group(entry: int) -> Any:
        code = codes.item(entry)
        if not in_column:
            return kind.from_bytes(coded.values[code]) if code < count else None
        try:
            return kind.from_column_value(coded.values.item(code))
        except OverflowError:  # The filler in a DATETIME column is no date.
            return None

    return Keys(count - codes if facet.reverse else codes, key, group)


# Each lives as long as its segment's arrays, so a commit costs only its new segment.
_columns: WeakKeyDictionary[Any, dict[Any, tuple[NDArray[Any], Ints]]] = WeakKeyDictionary()


def _column_codes(searcher: RankingSearcher, name: str) -> _Coded:
    parts = []
    for segment in searcher.statistics.segments:
        known = _columns.setdefault(segment.cache, {})  # type: ignore[attr-defined]
        reader = segment.reader  # type: ignore[attr-defined]
        key = name, bool(reader.has_column(name))
        if key not in known:
            known[key] = column_values(reader, name)
        parts.append(known[key])
    values, merged = np.unique(np.concatenate([part[0] for part in parts]), return_inverse=True)
    starts = np.cumsum([0, *(len(part[0]) for part in parts)])
    codes = [merged[start:][part[1]] for start, part in zip(starts, parts, strict=False)]
    return _Coded(values, np.concatenate(codes).astype(np.int32))


def _term_codes(field: FieldStatistics, kind: fields.FieldType) -> _Coded:
    """As in Whoosh, a document's last term counts, and documents with none come last."""
    terms = field.select([value_terms(kind, part) for part in field.parts])
    codes = np.full(field.index.size, -1, np.int32)
    for batch, postings in field.batches(terms):
        np.maximum.at(codes, postings.docnums, (postings.owners + batch.start).astype(np.int32))
    codes[codes < 0] = len(terms)
    return _Coded(terms, codes)


def _by_terms(field: FieldStatistics, docnums: Ints) -> Keys:
    labels = field.index.memo.of(("all terms", field.name), lambda: Labels(field))
    terms, decode = labels.terms, field.index.schema[field.name].from_bytes
    return _overlapping(*labels.of(docnums), lambda code: decode(terms[code]), len(docnums))


def _overlapping(rows: Ints, codes: Ints, name_of: Callable[[int], Any], count: int) -> Keys:
    """Matches that are in no group go in one named None."""
    loose = (~mask_of([rows], count)).nonzero()[0]
    none = int(codes.max(initial=-1)) + 1
    codes = np.concatenate([codes, np.full(len(loose), none)])

    def name(entry: int) -> Any:
        return name_of(codes.item(entry)) if codes[entry] < none else None

    return Keys(codes, name, name, np.concatenate([rows, loose]))


def _by_query(facet: sorting.QueryFacet, searcher: RankingSearcher, docnums: Ints) -> Keys:
    names, size = list(facet.querydict), searcher.statistics.size
    plans = (searcher.plan(subquery, scored=False) for subquery in facet.querydict.values())
    members = [mask_of([plan.docnums()], size)[docnums].nonzero()[0] for plan in plans]
    if getattr(facet, "allow_overlap", False) and members:
        codes = np.arange(len(names)).repeat([len(rows) for rows in members])
        return _overlapping(np.concatenate(members), codes, names.__getitem__, len(docnums))
    first = np.full(len(docnums), len(names))
    for code, rows in reversed(list(enumerate(members))):
        first[rows] = code
    names.append(getattr(facet, "other", None))

    def name(entry: int) -> Any:
        return names[first[entry]]

    return Keys(_ranks(names)[first], name, name)


def _by_categorizer(
    categorizer: Any, searcher: RankingSearcher, matches: Matches, overlap: bool
) -> Keys:
    """Any other facet, by asking it about each match."""
    overlap = overlap and categorizer.allow_overlap
    keys: list[Any] = []
    rows: list[int] = []
    row = 0
    for leaf, offset in searcher.leaf_searchers():
        categorizer.set_searcher(leaf, offset)
        matcher = ArrayMatcher(matches.within(range(offset, offset + leaf.doc_count_all())))
        while matcher.is_active():
            if overlap:
                keys += categorizer.keys_for(matcher, matcher.id())
                rows += [row] * (len(keys) - len(rows))
            else:
                keys.append(categorizer.key_for(matcher, matcher.id()))
            matcher.next()
            row += 1
    return Keys(
        _ranks(keys),
        keys.__getitem__,
        lambda entry: categorizer.key_to_name(keys[entry]),
        np.array(rows, np.intp) if overlap else None,
    )


def _ranks(keys: list[Any]) -> Ints:
    """Codes for arbitrary keys. None comes last."""
    comparable = list(map(_comparable, keys))
    distinct = list(dict.fromkeys(comparable))
    with suppress(TypeError):  # Groups need no order.
        distinct = sorted(distinct)
    rank = {key: code for code, key in enumerate(distinct)}
    return np.array([rank[key] for key in comparable], np.intp)


def _comparable(key: Any) -> tuple[bool, Any]:
    return key is None, tuple(map(_comparable, key)) if isinstance(key, list | tuple) else key
