"""Whoosh's words, patterns and ranges as leaves of our query tree."""

import fnmatch
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from whoosh import fields, query
from whoosh.lang.morph_en import variations

from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.query import tree

EXPANDING = (query.Prefix, query.Wildcard, query.Regex, query.FuzzyTerm, query.Variations)


def term_bytes(kind: fields.FieldType, text: Any) -> bytes | None:
    """A query's word as the index holds it, or None if the field cannot hold it."""
    try:
        return kind.to_bytes(text)
    except ValueError:
        return None


def keywords_of(index: IndexStatistics, node: query.Query) -> Iterator[tree.Word]:
    """Words and expanding queries from left to right, without negations and filters."""
    if isinstance(node, (query.Term, query.Phrase, *EXPANDING)):
        if node.fieldname not in index.names:
            return
        kind = index.schema[node.fieldname]
        if isinstance(node, EXPANDING):
            yield expansion(kind, node)
        else:
            words = node.words if isinstance(node, query.Phrase) else [node.text]
            terms = (term_bytes(kind, word) for word in words)
            yield tree.Words(node.fieldname, tuple(term for term in terms if term is not None))
    elif isinstance(node, query.AndNot | query.Require | query.SpanNot):
        yield from keywords_of(index, node.a)
    elif not isinstance(node, query.Not | query.ConstantScoreQuery):
        for child in node.children():
            yield from keywords_of(index, child)


def expansion(kind: fields.FieldType, word: query.Query) -> tree.Expansion:
    text = word.text.decode(errors="replace") if isinstance(word.text, bytes) else word.text
    pattern: tree.Starting | tree.Matching | tree.Near | tree.Among
    if isinstance(word, query.FuzzyTerm):
        pattern = tree.Near(text, min(int(word.maxdist), 1 << 30), word.prefixlength)
    elif isinstance(word, query.Variations):
        pattern = tree.Among(tuple(t for form in variations(text) if (t := term_bytes(kind, form))))
    elif isinstance(word, query.Prefix):
        pattern = tree.Starting(word.text if isinstance(word.text, bytes) else _bytes(text))
    elif isinstance(word, query.Wildcard):
        # Only the text before the first bracket is certain to be literal.
        literals = [_bytes(part) for part in re.split(r"[*?]", text.partition("[")[0])]
        pattern = tree.Matching(fnmatch.translate(text), literals[0], max(literals, key=len))
    else:
        try:
            re.compile(text)
        except re.error as error:
            raise query.QueryError(f"{text!r} is not a valid pattern: {error}.") from None
        literal = re.match(r"\^?((?:\w(?![*?{]))*)", text)
        pattern = tree.Matching(text, _bytes(literal[1] if literal and "|" not in text else ""))
    return tree.Expansion(word.fieldname, pattern, word)


def term_range(kind: fields.FieldType, span: query.Query) -> tree.Node:
    """For a term, numeric or date range."""
    numeric = isinstance(kind, fields.NUMERIC)
    if isinstance(span, query.NumericRange) and not numeric:
        raise query.QueryError(
            f"Field {span.fieldname!r} is not numeric, so use a TermRange on it."
        )
    # Appending a zero byte gives the next possible term.
    start = _bound(kind, span.start, b"\0" * bool(span.startexcl), b"")
    stop = _bound(kind, span.end, b"\0" * (not span.endexcl), b"\1")
    if start is None or stop is None:
        return tree.NOTHING
    return tree.Range(span.fieldname, start, stop if numeric or span.end is not None else None)


def _bound(kind: fields.FieldType, value: Any, suffix: bytes, if_open: bytes) -> bytes | None:
    if value is None:
        return if_open
    if isinstance(kind, fields.NUMERIC) and isinstance(value, int | float | Decimal):
        number = value * 10**kind.decimal_places if isinstance(value, Decimal) else value
        if number < kind.min_value or number > kind.max_value:
            return b"" if number < kind.min_value else b"\1"
        if kind.numtype is int and number != int(number):
            value, suffix = math.floor(number), b"\0"
        # A DateRange holds numbers too, which DATETIME's own method refuses.
        return fields.NUMERIC.to_bytes(kind, value) + suffix
    term = term_bytes(kind, value)
    return None if term is None else term + suffix


def _bytes(text: str) -> bytes:
    return text.encode(errors="replace")
