"""Whoosh's facets as keys, for sorting, grouping and collapsing."""

from typing import Any

import numpy as np
from whoosh import columns, fields, sorting

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.engine.keys import Keys, by_score, by_values, combined, overlapping
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.values import column_codes, term_codes
from whoosh_tfidf.searcher.base import EngineSearcher
from whoosh_tfidf.searcher.matcher import ArrayMatcher

_PLAIN_COLUMNS = (
    columns.NumericColumn,
    columns.VarBytesColumn,
    columns.FixedBytesColumn,
    columns.RefBytesColumn,
)


def keys_of(facet: Any, searcher: EngineSearcher, search: Search, overlap: bool = False) -> Keys:
    """For a facet, a field's name or a list of them.

    Without `overlap`, each hit has one key, as sorting and collapsing need.
    """
    if isinstance(facet, str):
        facet = sorting.FieldFacet(facet)
    elif not isinstance(facet, sorting.FacetType):
        facet = sorting.MultiFacet.from_sortedby(facet)
    kind, keys = type(facet), None
    if kind is sorting.FieldFacet:
        keys = _by_field(facet, searcher, search.docnums())
    elif kind is sorting.MultiFacet and facet.facets:
        alone = len(facet.facets) == 1
        keys = combined([keys_of(f, searcher, search, overlap and alone) for f in facet.facets])
    elif kind is sorting.ScoreFacet:
        keys = by_score(search.matches())
    elif kind in (sorting.QueryFacet, sorting.RangeFacet, sorting.DateRangeFacet):
        keys = _by_query(facet, searcher, search.docnums())
    if keys is None or (keys.rows is not None and not overlap):
        return _by_categorizer(facet.categorizer(searcher), searcher, search.matches(), overlap)
    return keys


def _by_field(facet: sorting.FieldFacet, searcher: EngineSearcher, docnums: Ints) -> Keys | None:
    index, name = searcher.statistics, facet.fieldname
    kind = index.field_type(name)
    if kind.format is None and kind.column_type is None:
        raise InputError(
            f"Field {name!r} is neither indexed nor sortable. To sort or group by its stored"
            f" values, use StoredFieldFacet({name!r})."
        )
    in_column = index.memo.of(
        ("has column", name), lambda: bool(searcher.reader().has_column(name))
    )
    if in_column and type(kind.column_type) not in _PLAIN_COLUMNS:
        return None
    if facet.allow_overlap:
        return None if isinstance(kind, fields.NUMERIC) else _by_terms(index.field(name), docnums)
    values, codes = column_codes(index, name) if in_column else term_codes(index.field(name))
    count, reverse = len(values), facet.reverse

    def key(code: int) -> Any:
        if not in_column or (reverse and not kind.column_type.reversible):
            return code - count if reverse else code
        return -values.item(count - code) if reverse else values.item(code)

    def group(code: int) -> Any:
        code = count - code if reverse else code
        if not in_column:
            return kind.from_bytes(values[code]) if code < count else None
        try:
            return kind.from_column_value(values.item(code))
        except OverflowError:  # The filler in a DATETIME column is no date.
            return None

    names = index.memo.of(("names", name, reverse), lambda: Cache(group))
    own = codes.take(docnums)
    return Keys(count - own if reverse else own, names.__getitem__, key)


def _by_terms(field: FieldStatistics, docnums: Ints) -> Keys:
    labels = field.index.memo.of(("all terms", field.name), field.as_labels)
    terms, decode = labels.terms, field.index.schema[field.name].from_bytes
    return overlapping(*labels.of(docnums), lambda code: decode(terms[code]), len(docnums))


def _by_query(facet: sorting.QueryFacet, searcher: EngineSearcher, docnums: Ints) -> Keys:
    names = list(facet.querydict)
    members = [searcher.mask(q)[docnums].nonzero()[0] for q in facet.querydict.values()]
    if getattr(facet, "allow_overlap", False) and members:
        codes = np.arange(len(names)).repeat([len(rows) for rows in members])
        return overlapping(np.concatenate(members), codes, names.__getitem__, len(docnums))
    first = np.full(len(docnums), len(names))
    for code, rows in reversed(list(enumerate(members))):
        first[rows] = code
    keys = by_values([*names, getattr(facet, "other", None)], lambda name: name)
    return keys._replace(codes=keys.codes[first])


def _by_categorizer(
    categorizer: Any, searcher: EngineSearcher, matches: Matches, overlap: bool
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
    return by_values(keys, categorizer.key_to_name, np.array(rows, np.intp) if overlap else None)
