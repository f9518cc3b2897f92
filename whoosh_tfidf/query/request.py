"""All that one search asks for."""

from typing import Any, NamedTuple

from whoosh_tfidf.query.tree import Expansion, Node, Term, Word


class Condition(NamedTuple):
    """What a hit must also match. A facet on `field` is counted without it."""

    node: Node
    field: str | None = None


class Order(NamedTuple):
    """A field to sort by. Of several values, the one that comes first counts."""

    field: str
    descending: bool = False


class Request(NamedTuple):
    query: Node
    model: Any  # A weighting model.
    stages: tuple[Any, ...] = ()
    keywords: tuple[Word, ...] = ()  # The query's words in typed order, for the stages.
    text: str = ""  # As it was typed, if it was.
    conditions: tuple[Condition, ...] = ()
    first: Node | None = None  # Its documents come before all other hits.
    marks: tuple[tuple[Term | Expansion, ...], ...] = ()  # Words and sequences, for snippets.
    weight: int = 0  # The number of the query's words that count.
    sort: tuple[Order, ...] = ()  # Ties go by score.
    facets: tuple[str, ...] = ()  # The fields whose values are counted, by their declared names.
