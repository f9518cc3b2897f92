"""The query tree. Terms are bytes, as the index holds them.

The nodes are named tuples, because a search makes several and those are the quickest to make.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple


class Term(NamedTuple):
    field: str
    term: bytes


class Words(NamedTuple):
    """The sum over any of these terms. One that is repeated counts again."""

    field: str
    terms: tuple[bytes, ...]


class Phrase(NamedTuple):
    """Each term comes 1 to `slop` positions after the one before. It scores their sum."""

    field: str
    terms: tuple[bytes, ...]
    slop: int = 1


class Starting(NamedTuple):
    """The terms that begin so, and `others`."""

    start: bytes
    others: tuple[bytes, ...] = ()


class Matching(NamedTuple):
    """The terms that match a regular expression. All begin with `start` and hold `literal`."""

    regex: str
    start: bytes = b""
    literal: bytes = b""


class Near(NamedTuple):
    """The terms at most `edits` from a word that share its first `prefix` characters."""

    word: str
    edits: int
    prefix: int = 0


class Among(NamedTuple):
    terms: tuple[bytes, ...]


class Expansion(NamedTuple):
    """Any of the terms that a pattern stands for. It scores as the best one in each document."""

    field: str
    pattern: Starting | Matching | Near | Among
    name: object


class Range(NamedTuple):
    """Any term from `start` up to, but without, `stop`. It scores 0."""

    field: str
    start: bytes = b""
    stop: bytes | None = None


class Exists(NamedTuple):
    """The documents with any term in a field. It scores 0."""

    field: str


class Within(NamedTuple):
    """The documents with a value in any of these spans, which ascend. It scores 0.

    A span goes from its first term up to, but without, its second.
    """

    field: str
    spans: tuple[tuple[bytes, bytes | None], ...]


class Labelled(NamedTuple):
    """The documents with any of these labels. It scores 0."""

    field: str
    labels: tuple[str, ...]


class AllBut(NamedTuple):
    """The documents that do not match. It scores 0."""

    excluded: Node


class Given(NamedTuple):
    """Matches that were found elsewhere: ascending live documents, and maybe their scores."""

    docnums: Sequence[int]
    scores: Sequence[float] | None = None
    source: Any = None


class Boolean(NamedTuple):
    """The sum of its parts. It needs all `required` ones or, if there are none, an `optional`."""

    required: tuple[Node, ...] = ()
    optional: tuple[Node, ...] = ()
    excluded: tuple[Node, ...] = ()


class Coordinated(NamedTuple):
    """The sum of `at_least` parts, raised by the share `bonus` for each part after the first."""

    parts: tuple[Node, ...]
    at_least: int = 1
    bonus: float = 0.0


class BestOf(NamedTuple):
    """The best part, plus `tiebreak` times the others."""

    parts: tuple[Node, ...]
    tiebreak: float = 0.0


class Boosted(NamedTuple):
    child: Node
    boost: float


class Constant(NamedTuple):
    child: Node
    score: float
    name: object


class WithModel(NamedTuple):
    child: Node
    model: Any


Word = Term | Words | Expansion
Node = (
    Word
    | Phrase
    | Range
    | Exists
    | Within
    | Labelled
    | AllBut
    | Given
    | Boolean
    | Coordinated
    | BestOf
    | Boosted
    | Constant
    | WithModel
)

NOTHING = Boolean()
EVERYTHING = AllBut(NOTHING)


def any_of(*parts: Node) -> Boolean:
    return Boolean((), parts)


def single_words(word: Word) -> list[Term | Expansion]:
    return [Term(word.field, term) for term in word.terms] if isinstance(word, Words) else [word]


def is_sum(node: Node) -> bool:
    """Whether it matches wherever any of its parts does, and scores their sum."""
    if type(node) is Boolean:
        return not node.required and not node.excluded
    return type(node) is Words or type(node) is Term


def leaves(node: Node) -> Iterator[Node]:
    """The leaves that a match contains, as opposed to those that it must not."""
    match node:
        case Boolean(required, optional):
            children = required + optional
        case Coordinated(parts) | BestOf(parts):
            children = parts
        case Boosted(child) | Constant(child) | WithModel(child):
            children = (child,)
        case _:
            yield node
            return
    for child in children:
        yield from leaves(child)
