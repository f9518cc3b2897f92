"""A query's keywords in typed order: one chain for each field."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from whoosh import query

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.index.expansion import EXPANDING, expand, term_bytes
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.postings import idf
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.weighting import FLOOR


@dataclass(frozen=True, slots=True, eq=False)
class Keyword:
    name: str
    idf: float
    places: Ints  # docnum << 32 | gapless position, in order.

    @property
    def nbytes(self) -> int:
        return self.places.nbytes


Chain = Sequence[Keyword]


def chain_of_terms(field: FieldStatistics, terms: Iterable[bytes]) -> Chain:
    if not field.has_positions:
        return []
    keywords = _keywords(field)
    return [keyword for term in terms if (keyword := keywords[term])]


def chains_of(index: IndexStatistics, root: query.Query) -> dict[str, Chain | None]:
    """The chain of each queried field, and None for a field that has no positions."""
    chains: dict[str, list[Keyword] | None] = {}
    for name, word in _words(root):
        if name not in index.names:
            continue
        kind = index.schema[name]
        positional = kind.format is not None and kind.format.supports("positions")
        if (chain := chains.setdefault(name, [] if positional else None)) is None:
            continue
        field = index.field(name)
        if isinstance(word, query.Query):
            places = field.places_of(expand(field, word))
            keyword = keyword_of(field, str(word), places)
        else:
            term = term_bytes(kind, word)
            keyword = None if term is None else _keywords(field)[term]
        if keyword:
            chain.append(keyword)
    return dict(chains)


def _words(node: query.Query) -> Iterator[tuple[str, Any]]:
    """Words and expanding queries from left to right, without negations and filters."""
    if isinstance(node, query.Term):
        yield node.fieldname, node.text
    elif isinstance(node, query.Phrase):
        yield from ((node.fieldname, word) for word in node.words)
    elif isinstance(node, EXPANDING):
        yield node.fieldname, node
    elif isinstance(node, query.AndNot | query.Require | query.SpanNot):
        yield from _words(node.a)
    elif not isinstance(node, query.Not | query.ConstantScoreQuery):
        for child in node.children():
            yield from _words(child)


def _keywords(field: FieldStatistics) -> Cache[bytes, Keyword | None]:
    def read(term: bytes) -> Keyword | None:
        name = f"{field.name}:{term.decode(errors='replace')}"
        return keyword_of(field, name, field.places(term))

    return field.index.memo.of(("keywords", field.name), lambda: Cache(read))


def keyword_of(field: FieldStatistics, name: str, places: Ints) -> Keyword | None:
    if not len(places):
        return None
    docnums = places >> 32
    df = np.count_nonzero(docnums[1:] != docnums[:-1]) + 1
    return Keyword(name, max(FLOOR, float(idf(field.index.doc_count, df))), places)
