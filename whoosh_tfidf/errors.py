"""The errors that name a caller's mistake."""

from collections.abc import Iterable

from whoosh.reading import ReaderClosed
from whoosh.searching import Searcher


class InputError(ValueError):
    """A setting or an input that cannot be used. Its message is a sentence for the user."""


class UnknownFieldError(KeyError, InputError):
    """A field that the schema lacks. Whoosh raises KeyError for one, so this is one too."""

    def __init__(self, name: object, known: Iterable[str] = ()) -> None:
        super().__init__(name, sorted(known))

    def __str__(self) -> str:
        name, known = self.args
        return f"No field {name!r} in this index. Its fields are: {', '.join(known)}."


class LimitError(InputError):
    """Input past one of the stated limits."""


class DocumentError(InputError):
    """A document, id or category that a collection cannot hold."""


class UnknownDocumentError(KeyError, InputError):
    """An id that the collection lacks."""

    def __str__(self) -> str:
        return f"No document with the id {self.args[0]!r} in this collection."


class FormatError(InputError):
    """A folder that this version cannot read as a collection."""


class ClosedError(ReaderClosed, InputError):
    """A searcher or collection that was used after it was closed."""


def check_open(searcher: Searcher) -> None:
    if searcher.is_closed:
        raise ClosedError(
            "This searcher is closed. Use it and its results in its `with` block, or open another."
        )
