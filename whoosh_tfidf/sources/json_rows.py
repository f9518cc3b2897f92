"""JSON and JSON Lines to rows of named values."""

import json
import re
from collections.abc import Iterator
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import Unreadable, empty_export
from whoosh_tfidf.sources.fields import Columns
from whoosh_tfidf.sources.tables import Row

_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,:]*")
_WRAPPER_NAMES = {"data", "docs", "documents", "entries", "items", "records", "results", "rows"}


def read_json_lines(text: Text) -> Iterator[Row]:
    for number, line in enumerate(text.lines(), 1):
        if line.isspace() or not line:
            continue
        try:
            text.check(line, number)
            value, end = _decode(line := line.strip(), 0, number)
            if end < len(line):
                raise Unreadable("there is more after the value. Put one object on a line.", number)
            yield number, value
        except Unreadable as fault:
            fault.row = line
            yield fault


def read_json(text: Text, columns: Columns) -> Iterator[Row]:
    """An array of records, an object that wraps one such array, or records one after another."""
    source = text.whole(limits.JSON_FILE_CHARACTERS)
    if not source or source.isspace():
        raise empty_export()
    line, counted = 1, 0
    for start, value in _records(source, columns):
        line += source.count("\n", counted, start)
        counted = start
        yield line, value


def _records(source: str, columns: Columns) -> Iterator[tuple[int, Any]]:
    start = _skip_gap(source, 0)
    while start < len(source):
        # Decoding the whole value checks its syntax; walking it again finds each record's line.
        value, end = _decode(source, start, 1)
        if isinstance(value, dict) and (name := _wrapped_array(value, columns)) is not None:
            members = _children(source, start)
            pairs = zip(members, members, strict=True)
            start, value = [member for (_, key), member in pairs if key == name][-1]
        if isinstance(value, list):
            del value
            yield from _children(source, start)
        else:
            yield start, value
        start = _skip_gap(source, end)


def _wrapped_array(value: dict[str, Any], columns: Columns) -> str | None:
    """The name of the one array of records in an object such as {"count": 2, "items": […]}."""
    arrays = [
        name
        for name, items in value.items()
        if items and isinstance(items, list) and isinstance(items[0], dict)
        if any(map(columns.is_text, items[0]))
    ]
    # A post with its comments is a record; a feed with a description is still a wrapper.
    is_record = any(columns.is_text(name) and name not in arrays for name in value)
    if len(arrays) == 1 and (not is_record or arrays[0] in _WRAPPER_NAMES):
        return arrays[0]
    return None


def _children(source: str, start: int) -> Iterator[tuple[int, Any]]:
    """The items of the valid array at `start`, or an object's keys and values in turn."""
    position = _skip_gap(source, start + 1)
    while source[position] not in "]}":
        value, end = _DECODER.raw_decode(source, position)
        yield position, value
        position = _skip_gap(source, end)


def _skip_gap(source: str, position: int) -> int:
    gap = _GAP.match(source, position)
    return gap.end() if gap else position


def _decode(source: str, start: int, first_line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(source, start)
    except json.JSONDecodeError as error:
        reason = f"this is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        raise Unreadable(reason, first_line + error.lineno - 1) from None
    except RecursionError:
        raise Unreadable(limits.TOO_DEEP, first_line) from None
    except ValueError:
        raise Unreadable("a number has too many digits. Put it in quotes.", first_line) from None
