"""The errors that name a caller's mistake."""

from collections.abc import Iterable


class UnknownFieldError(KeyError, ValueError):
    """A field that the schema lacks. Whoosh raises KeyError for one, so this is one too."""

    def __init__(self, name: object, known: Iterable[str] = ()) -> None:
        super().__init__(name, sorted(known))

    def __str__(self) -> str:
        name, known = self.args
        return f"No field {name!r} in this index. Its fields are: {', '.join(known)}."


class LimitError(ValueError):
    """Input past one of the stated limits."""
