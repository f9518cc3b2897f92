"""What can be wrong with users' files, and where."""

from enum import StrEnum
from typing import NamedTuple

from whoosh_tfidf.errors import InputError


class Place(NamedTuple):
    """A file and a line in it, counted from 1. Line 0 stands for the whole file."""

    file: str
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class SourceError(InputError):
    """A mistake that the user can put right."""


class BadRecord(SourceError):
    """A row, or a whole file, that gives no document."""

    def __init__(self, place: Place, reason: str, row: str | None = None) -> None:
        super().__init__(place, reason, row)
        self.place = place
        self.reason = reason
        # What the row held. None if the rest of the file was lost with it.
        self.row = row

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


class DuplicateId(SourceError):
    """Two records with one id. It is never skipped, as neither is known to be the wrong one."""


class Unreadable(ValueError):
    """A fault seen by code that does not know the file's name. It becomes a `BadRecord`."""

    def __init__(self, reason: str, line: int = 0, row: str | None = None) -> None:
        super().__init__(reason)
        self.line = line
        self.row = row


class Cause(StrEnum):
    """Why a file or folder is left out."""

    DRAFT = "marked as a draft"
    NOINDEX = "marked noindex"
    EXCLUDED = "excluded by a pattern"
    OUTWARD_LINK = "linked from outside the source, which needs --follow-links"
    PRIVATE_LINK = "linked to a hidden or excluded name"
    BROKEN_LINK = "linked to nothing"


class Withheld(Exception):
    """A page says that it is not for the public."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


def empty_export() -> Unreadable:
    """A failed export leaves an empty file, and that must not empty the index."""
    return Unreadable("the file is empty. Export it again, or delete it.")
