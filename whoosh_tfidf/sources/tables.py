"""CSV and TSV, as spreadsheets save them, to rows of named cells."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import Unreadable, empty_export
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
    filled = dropwhile(lambda numbered: not numbered[1].strip(f'{_DELIMITERS}" \n'), lines)
    top = list(islice(filled, _HEADER_WITHIN_LINES))
    if not top:
        raise empty_export()
    naming = [row for row in top if _known_names(row[1], columns)]
    likeliest = naming[0] if naming else top[0]
    # A title such as "Summary" would pass for the header of a single column.
    if len(naming) > 1 and _is_title(likeliest[1], naming[1][1], columns):
        top.remove(likeliest)
        likeliest = naming[1]
    delimiter = _delimiter_of(likeliest[1], delimiter)
    rows = split_rows(chain(top, lines), delimiter)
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


def has_header(lines: list[str], columns: Columns) -> bool:
    """Whether a line near the top names the text's column and another."""
    return any(_known_names(line, columns) > 1 for line in lines[:_HEADER_WITHIN_LINES])


def _known_names(line: str, columns: Columns) -> int:
    """How many columns the line names, if the text's is among them, whatever its delimiter."""
    cells = {cell.strip(' "\n') for cell in re.split(f"[{_DELIMITERS}]", line[:_HEADER_CHARACTERS])}
    known = [cell for cell in cells if cell in columns]
    return len(known) if any(map(columns.is_text, known)) else 0


def _is_title(line: str, later: str, columns: Columns) -> bool:
    is_one_quoted_cell = later.startswith('"') and later.count('"') == 2 and later[-2] == '"'
    is_one_name = columns.is_text(line.strip(f'{_DELIMITERS}" \n'))
    return is_one_name and _known_names(later, columns) > 1 and not is_one_quoted_cell


def _delimiter_of(header: str, promised: str) -> str:
    from clevercsv import Detector

    # Only the header is shown: the commas in cells of prose would outvote the real delimiter.
    dialect = Detector().detect(header[:_HEADER_CHARACTERS], delimiters=list(_DELIMITERS))
    return (dialect and dialect.delimiter) or promised


def split_rows(lines: Iterator[tuple[int, str]], delimiter: str) -> Iterator[Row]:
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
        all_known = all(cell in columns for cell in cells if cell)
        if (wider or all_known) and any(map(columns.is_text, cells)):
            break
    else:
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
