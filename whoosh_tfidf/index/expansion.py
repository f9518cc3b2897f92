"""The terms that a prefix, pattern, misspelling or range stands for."""

import fnmatch
import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
from whoosh import fields, query
from whoosh.lang.morph_en import variations

from whoosh_tfidf.arrays import Ints, distinct
from whoosh_tfidf.errors import LimitError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.spelling import terms_near
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.segments.terms import Terms

MAX_EXPANSIONS = 500_000
EXPANDING = (query.Prefix, query.Wildcard, query.Regex, query.FuzzyTerm, query.Variations)


def term_bytes(field: fields.FieldType, text: Any) -> bytes | None:
    """A query's word as the index holds it, or None if the field cannot hold it."""
    try:
        return field.to_bytes(text)
    except ValueError:
        return None


def expand(field: FieldStatistics, word: query.Query) -> TermSet:
    kind = field.index.schema[field.name]
    text = word.text.decode(errors="replace") if isinstance(word.text, bytes) else word.text
    if isinstance(word, query.FuzzyTerm):
        terms = terms_near(field, text, int(word.maxdist), word.prefixlength)
    elif isinstance(word, query.Variations):
        terms = field.find([t for form in variations(text) if (t := term_bytes(kind, form))])
    elif isinstance(word, query.Prefix):
        start = word.text if isinstance(word.text, bytes) else text.encode(errors="replace")
        terms = field.select([part.terms.with_prefix(start) for part in field.parts])
    else:
        choose = _chooser(word, text)
        terms = field.select([choose(part.terms) for part in field.parts])
    if len(terms) > MAX_EXPANSIONS:
        raise LimitError(
            f"{word} stands for {len(terms):,} terms, and the limit is {MAX_EXPANSIONS:,}."
            " Make it more specific."
        )
    return terms


def range_numbers(field: FieldStatistics, span: query.Query) -> list[range]:
    """For each segment, the numbers of the terms in a term, numeric or date range."""
    kind = field.index.schema[field.name]
    numeric = isinstance(kind, fields.NUMERIC)
    if isinstance(span, query.NumericRange) and not numeric:
        raise query.QueryError(f"Field {field.name!r} is not numeric, so use a TermRange on it.")
    # Appending a zero byte gives the next possible term.
    low = _bound(kind, span.start, b"\0" * bool(span.startexcl), b"")
    high = _bound(kind, span.end, b"\0" * (not span.endexcl), b"\1")
    if low is None or high is None:
        return [range(0) for _ in field.parts]
    if span.end is None and not numeric:
        return [range(part.terms.rank(low), len(part.terms)) for part in field.parts]
    ranks = [(part.terms.rank(low), part.terms.rank(high)) for part in field.parts]
    return [range(start, max(start, stop)) for start, stop in ranks]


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


def _chooser(word: query.Query, text: str) -> Callable[[Terms], Ints]:
    if isinstance(word, query.Wildcard):
        # Only the text before the first bracket is certain to be literal.
        literals = re.split(r"[*?]", text.partition("[")[0])
        pattern, prefix, inside = fnmatch.translate(text), literals[0], max(literals, key=len)
    else:
        literal = re.match(r"\^?((?:\w(?![*?{]))*)", text)
        prefix = literal[1] if literal and "|" not in text else ""
        pattern, inside = text, prefix
    try:
        matches = re.compile(pattern).match
    except re.error as error:
        raise query.QueryError(f"{text!r} is not a valid pattern: {error}.") from None

    def choose(terms: Terms) -> Ints:
        span = terms.with_prefix(prefix.encode(errors="replace"))
        numbers: Ints = np.arange(span.start, span.stop)
        if len(inside) > len(prefix):
            numbers = _containing(terms, span, inside.encode(errors="replace"))
        hits = [bool(matches(term.decode(errors="replace"))) for term in terms.take(numbers)]
        return numbers[np.array(hits, np.bool_)]

    return choose


def _containing(terms: Terms, span: range, literal: bytes) -> Ints:
    """At least the terms that contain a literal, found in the text of all the terms at once."""
    start, stop = terms.starts[span.start], terms.starts[span.stop]
    places = (terms.text[start:stop] == literal[0]).nonzero()[0] + start
    for shift, byte in enumerate(literal[1:], 1):
        places = places[terms.text.take(places + shift, mode="clip") == byte]
    return distinct(terms.starts.searchsorted(places, "right") - 1)
