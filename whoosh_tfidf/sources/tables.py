"""CSV and TSV, as spreadsheets save them, to rows of named cells."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice
from typing import Any, NamedTuple

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import Unreadable, empty_export
from whoosh_tfidf.sources.fields import Columns

# A line number and the values there, or the fault of a row that the reader could get past.
Row = tuple[int, Any] | Unreadable

_DELIMITERS = ",;\t|"
_UNLABELLED = "unnamed_"
_HEADER_WITHIN_LINES = 50


class _Header(NamedTuple):
    """A row that may be the header, if the table has this delimiter."""

    line: int
    labels: list[str]
    delimiter: str
    known: int


def read_table(text: Text, columns: Columns, promised: str) -> Iterator[Row]:
    """`promised` is the delimiter that goes with the file's name; the header has the last word."""
    lines = enumerate(text.lines(), 1)
    filled = dropwhile(lambda numbered: not numbered[1].strip(f'{_DELIMITERS}" \n'), lines)
    top = list(islice(filled, _HEADER_WITHIN_LINES))
    if not top:
        raise empty_export()
    number, labels, delimiter, _ = _find_header(top, columns, promised)
    columns.require(labels, number)
    text.check("".join(labels), number)
    header = _distinct(labels)
    needed = 1 + max(map(header.index, columns.match(tuple(header))["text"]))
    table = chain(top[number - top[0][0] :], lines)
    for row in islice(split_rows(table, delimiter, len(labels)), 1, None):
        if isinstance(row, Unreadable):
            yield row
            continue
        number, cells = row
        try:
            text.check("".join(cells), number)
            # Exports joined with `cat` repeat their header.
            if cells != labels:
                yield number, _named(cells, header, needed, number)
        except Unreadable as fault:
            fault.row = repr(cells)
            yield fault


def has_header(start: str, columns: Columns) -> bool:
    """Whether a row near the top names the text's column and another."""
    top = list(enumerate(start.splitlines(keepends=True)[:_HEADER_WITHIN_LINES], 1))
    return _find_header(top, columns, "\t").known > 1


def _find_header(top: list[tuple[int, str]], columns: Columns, promised: str) -> _Header:
    """The first row that names the text's column, by whichever delimiter makes it do so.

    A dialect sniffer would be outvoted by the commas in cells of prose.
    """
    found: list[_Header] = []
    firsts = []
    for delimiter in dict.fromkeys(promised + _DELIMITERS):
        widest = 0
        for row in split_rows(top, delimiter):
            if isinstance(row, Unreadable):
                continue
            line, labels = row[0], [cell.strip() for cell in row[1]]
            known = sum(label in columns for label in labels)
            if not widest:
                firsts.append(_Header(line, labels, delimiter, 0))
            # Only a title may stand above the header, and a title is narrower.
            if any(map(columns.is_text, labels)) and (
                _width(labels) > widest or _width(labels) == known
            ):
                found.append(_Header(line, labels, delimiter, known))
            widest = max(widest, _width(labels))
    if not found:
        nothing = _Header(1, [], promised, 0)
        return min(firsts, key=lambda row: (row.line, -_width(row.labels)), default=nothing)
    found.sort(key=lambda header: (header.line, -header.known, -_width(header.labels)))
    # A title such as "Summary" would pass for the header of a single column.
    if _width(found[0].labels) == 1:
        return next((header for header in found if header.known > 1), found[0])
    return found[0]


def split_rows(lines: Iterable[tuple[int, str]], delimiter: str, width: int = 0) -> Iterator[Row]:
    """The cells of each row that is not empty. `width` is the number of columns, if known."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        for number, line in lines:
            size = len(line) + (size if taken else 0)
            taken.append((number, line))
            if size > limits.DOCUMENT_CHARACTERS:
                raise limits.too_long("the row", limits.DOCUMENT_CHARACTERS, taken[0][0])
            yield line

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        rows = [(taken[0][0], cells or [])]
        # Spreadsheets quote tab-separated cells; to other programs a quote is just text.
        if delimiter == "\t" and (cells is None or _joins_whole_rows(taken, cells, width)):
            rows = [(number, line.rstrip("\n").split("\t")) for number, line in taken]
        elif cells is None:
            yield Unreadable(
                f"a quote in the row that runs to line {taken[-1][0]} is not closed, or has "
                'text after it. Within a quoted cell, write a quote as "".',
                taken[0][0],
                repr([line for _, line in taken]),
            )
        yield from (row for row in rows if any(map(str.strip, row[1])))


def _joins_whole_rows(lines: list[tuple[int, str]], cells: list[str], width: int) -> bool:
    """Whether quotes have joined lines or cells that fill the table's columns as they stand."""
    if width < 2 or (len(lines) == 1 and len(cells) == width):
        return False
    filled = [line for _, line in lines if line != "\n"]
    # A cell's further lines may well be indented with a tab.
    is_indented = any(line.startswith("\t") for line in filled[1:])
    return not is_indented and all(line.count("\t") == width - 1 for line in filled)


def _distinct(labels: list[str]) -> list[str]:
    """A name for each column. One without a label goes by its position."""
    names: dict[str, None] = {}
    for position, label in enumerate(labels, 1):
        name = label or f"{_UNLABELLED}{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def _width(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _named(cells: list[str], header: list[str], needed: int, line: int) -> dict[str, str]:
    if len(cells) < needed or any(map(str.strip, cells[len(header) :])):
        raise Unreadable(
            f"the row has {len(cells)} cells and the header has {len(header)}. "
            "Put quotes around a cell that holds the delimiter or a line break.",
            line,
        )
    pairs = zip(header, cells, strict=False)
    return {name: cell for name, cell in pairs if cell or not name.startswith(_UNLABELLED)}
