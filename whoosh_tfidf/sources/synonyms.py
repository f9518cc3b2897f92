"""A file with a group of synonyms on each line."""

import sys
from contextlib import nullcontext
from pathlib import Path

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import BadRecord, Place, Unreadable
from whoosh_tfidf.sources.options import ReadOptions
from whoosh_tfidf.sources.tables import split_rows


def read_synonyms(name: str, options: ReadOptions) -> list[list[str]]:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as stream:
            lines = Text(stream, options).whole(limits.DOCUMENT_CHARACTERS).split("\n")
        return _groups([pair for pair in enumerate(lines, 1) if pair[1].lstrip()[:1] != "#"])
    except Unreadable as fault:
        raise BadRecord(Place(name, fault.line), str(fault)) from None


def _groups(lines: list[tuple[int, str]]) -> list[list[str]]:
    delimiter = max(",;\t", key=lambda mark: sum(mark in line for _, line in lines))
    groups = []
    for row in split_rows(lines, delimiter):
        if isinstance(row, Unreadable):
            raise row
        group = [cell.strip() for cell in row[1] if cell.strip()]
        if len(group) < 2 or any("=>" in cell for cell in group):
            raise Unreadable("this is no group of synonyms, such as: tv, television", row[0])
        groups.append(group)
    if not groups:
        raise Unreadable("it has no synonyms. To remove them all, use --clear.")
    return groups
