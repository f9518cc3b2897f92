"""The terms that a prefix, pattern, misspelling or range stands for."""

import re

import numpy as np

from whoosh_tfidf.arrays import Ints, distinct
from whoosh_tfidf.errors import LimitError
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.spelling import terms_near
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.query.tree import Among, Expansion, Matching, Near, Range, Starting
from whoosh_tfidf.segments.terms import Terms

MAX_EXPANSIONS = 500_000


def expand(field: FieldStatistics, node: Expansion) -> TermSet:
    match pattern := node.pattern:
        case Near(word, edits, prefix):
            terms = terms_near(field, word, edits, prefix)
        case Among(wanted):
            terms = field.find(wanted)
        case Starting():
            terms = field.select([_starting(part.terms, pattern) for part in field.parts])
        case Matching():
            terms = field.select([_matching(part.terms, pattern) for part in field.parts])
    if len(terms) > MAX_EXPANSIONS:  # The error must not tell of documents that are not live.
        terms = terms.subset(field.document_counts(terms).nonzero()[0])
    if len(terms) > MAX_EXPANSIONS:
        raise LimitError(
            f"{node.name} stands for {len(terms):,} terms, and the limit is {MAX_EXPANSIONS:,}."
            " Make it more specific."
        )
    return terms


def range_numbers(field: FieldStatistics, node: Range) -> list[range]:
    """For each segment, the numbers of the terms in a range."""
    return [part.terms.between(node.start, node.stop) for part in field.parts]


def _starting(terms: Terms, pattern: Starting) -> range | Ints:
    run = terms.with_prefix(pattern.start)
    others = [number for number in map(terms.number, pattern.others) if number >= 0]
    return distinct(np.append(np.arange(run.start, run.stop), others)) if others else run


def _matching(terms: Terms, pattern: Matching) -> Ints:
    run, matches = terms.with_prefix(pattern.start), re.compile(pattern.regex).match
    numbers: Ints = np.arange(run.start, run.stop)
    if len(pattern.literal) > len(pattern.start):
        numbers = _containing(terms, run, pattern.literal)
    hits = [bool(matches(term.decode(errors="replace"))) for term in terms.take(numbers)]
    return numbers[np.array(hits, np.bool_)]


def _containing(terms: Terms, run: range, literal: bytes) -> Ints:
    """At least the terms that contain a literal, found in the text of all the terms at once."""
    start, stop = terms.starts[run.start], terms.starts[run.stop]
    places = (terms.text[start:stop] == literal[0]).nonzero()[0] + start
    for shift, byte in enumerate(literal[1:], 1):
        places = places[terms.text.take(places + shift, mode="clip") == byte]
    return distinct(terms.starts.searchsorted(places, "right") - 1)
