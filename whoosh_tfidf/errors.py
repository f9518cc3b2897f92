"""The errors that name a caller's mistake."""

from collections.abc import Iterable

from whoosh.reading import ReaderClosed
from whoosh.searching import Searcher


class UnknownFieldError(KeyError, ValueError):
    """A field that the schema lacks. Whoosh raises KeyError for one, so this is one too."""

    def __init__(self, name: object, known: Iterable[str] = ()) -> None:
        super().__init__(name, sorted(known))

    def __str__(self) -> str:
        name, known = self.args
        return f"No field {name!r} in this index. Its fields are: {', '.join(known)}."


class LimitError(ValueError):
    """Input past one of the stated limits."""


class ClosedError(ReaderClosed, ValueError):
    """A searcher that was used after it was closed."""


def check_open(searcher: Searcher) -> None:
    if searcher.is_closed:
        raise ClosedError(
            "This searcher is closed. Use it and its results in its `with` block, or open another."
        )
