"""CSV and TSV, as spreadsheets save them, to rows of named cells."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.fields import Columns

# A line number and the values there, or the fault of a row that the reader could get past.
Row = tuple[int, Any] | Unreadable

_DELIMITERS = ",;\t|"
_UNLABELLED = "unnamed_"
_HEADER_WITHIN_LINES = 50
_HEADER_CHARACTERS = 20_000


def read_table(text: Text, columns: Columns, delimiter: str) -> Iterator[Row]:
    """`delimiter` is the one that the file's name promises; the header has the last word."""
    lines = enumerate(text.lines(), 1)
    top: list[tuple[int, str]] = []
    for number, line in lines:
        if top or line.strip(f'{_DELIMITERS}" \n'):
            top.append((number, line))
        if _names_text(line, columns) or len(top) == _HEADER_WITHIN_LINES:
            break
    if not top:
        return
    last = top[-1][1]
    delimiter = _delimiter_of(last if _names_text(last, columns) else top[0][1], delimiter)
    rows = _split(chain(top, lines), delimiter)
    number, labels = _find_header(rows, columns)
    text.check("".join(labels), number)
    header = _distinct(labels)
    needed = 1 + max(map(header.index, columns.match(tuple(header))["text"]))
    for row in rows:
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


def _names_text(line: str, columns: Columns) -> bool:
    cells = re.split(f"[{_DELIMITERS}]", line[:_HEADER_CHARACTERS])
    return any(columns.is_text(cell.strip(' "\n')) for cell in cells)


def _delimiter_of(header: str, promised: str) -> str:
    from clevercsv import Detector

    # Only the header is shown: the commas in cells of prose would outvote the real delimiter.
    dialect = Detector().detect(header[:_HEADER_CHARACTERS], delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or promised


def _split(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[Row]:
    """The cells of each row that is not empty."""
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
            rows = [(next(reader), taken[0][0])]
        except StopIteration:
            return
        except csv.Error:
            if delimiter != "\t":
                yield Unreadable(
                    f"a quote in the row that runs to line {taken[-1][0]} is not closed, or has "
                    'text after it. Within a quoted cell, write a quote as "".',
                    taken[0][0],
                    repr([line for _, line in taken]),
                )
                continue
            # Spreadsheets quote tab-separated cells; to other programs a quote is just text.
            rows = [(line.rstrip("\n").split("\t"), number) for number, line in taken]
        yield from ((number, cells) for cells, number in rows if any(map(str.strip, cells)))


def _find_header(rows: Iterator[Row], columns: Columns) -> tuple[int, list[str]]:
    """Take rows up to the header, and give its line and cells. A title above it is narrower."""
    above: list[tuple[int, list[str]]] = []
    for row in islice(rows, _HEADER_WITHIN_LINES):
        if isinstance(row, Unreadable):
            raise Unreadable(str(row), row.line)
        line, cells = row[0], [cell.strip() for cell in row[1]]
        wider = all(_width(cells) > _width(title) for _, title in above)
        above.append((line, cells))
        if wider and any(map(columns.is_text, cells)):
            break
    line, cells = max(above, key=lambda row: _width(row[1]), default=(1, []))
    columns.require(cells, line)
    return line, cells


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
