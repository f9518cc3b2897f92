"""The one speller: the live terms of a field that lie within a few edits of a word."""

from typing import NamedTuple

from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.kernels.terms import edit_distance


class Correction(NamedTuple):
    term: str
    edits: int
    documents: int


def terms_near(
    field: FieldStatistics, word: str, edits: int, prefix: int = 0, swaps: bool = False
) -> TermSet:
    """Terms that share the word's first `prefix` characters and are at most `edits` from it.

    An edit inserts, deletes or replaces a character. With `swaps`, it may also swap two neighbours.
    """
    start = word[:prefix].encode(errors="replace")
    return field.select(
        [part.terms.near(part.terms.with_prefix(start), word, edits, swaps) for part in field.parts]
    )


def corrections(field: FieldStatistics, word: str, edits: int, prefix: int = 0) -> list[Correction]:
    """Nearest first, and then commonest first. A swap is one edit."""
    near = terms_near(field, word, edits, prefix, swaps=True)
    terms = (term.decode(errors="replace") for term in near.tolist())
    found = [
        Correction(term, edit_distance(word, term), documents)
        for term, documents in zip(terms, field.document_counts(near).tolist(), strict=True)
        if documents
    ]
    return sorted(found, key=lambda correction: (correction.edits, -correction.documents))
