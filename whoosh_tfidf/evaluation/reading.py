"""Queries and relevance judgments, from BEIR's and TREC's files and from spreadsheets."""

import html
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from whoosh_tfidf.sources import BadRecord, Place, ReadOptions, limits
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.fields import Columns
from whoosh_tfidf.sources.json_rows import read_json, read_json_lines
from whoosh_tfidf.sources.listing import StrPath
from whoosh_tfidf.sources.tables import Row, has_header, read_table, split_rows

_QUERY_ID = ("query_id", "qid", "queryid", "topic_id", "topic")
_QUERIES = {"id": ("id", "_id", *_QUERY_ID), "text": ("text", "query", "question", "title")}
# Tables are recognised by their "text" column, which here is the document's id.
_QRELS = {
    "id": (*_QUERY_ID, "query"),
    "text": ("corpus_id", "doc_id", "docid", "document_id", "docno", "document"),
    "grade": ("score", "relevance", "grade", "rel", "label"),
}
# For each delimiter, what a line starts with. The first wins a tie.
_QUERY_LINES = {
    "\t": r"[^\t]*\t",
    **{mark: rf"[^\s,;:]+{mark}" for mark in ",;:"},
    " ": r"\s*[^\s,;:]+ ",
}
_QREL_LINES = {
    **{mark: rf'(?:[^{mark}]*{mark}){{2,3}}[ "]*[-+]?\d' for mark in "\t;,"},
    " ": r"\s*\S+\s+\S+\s+\S",
}
_VOTERS = 100
_TOPIC = re.compile(r"<top(?:ic)?(?=[\s>])", re.IGNORECASE)
_TOPIC_ID = re.compile(r"""<num>\s*(?:Number:)?\s*([^\s<]+)|number=["']([^"']+)""", re.IGNORECASE)
_TOPIC_TEXT = re.compile(r"<(?:title|query)>\s*(?:Topic:)?([^<]*)", re.IGNORECASE)
_MAX_GRADE = 1000  # trec_eval's time and memory grow with the largest grade.

Cells = tuple[int, list[str]]


def read_queries(path: StrPath, options: ReadOptions | None = None) -> dict[str, str]:
    """Each query's text by its id."""
    queries: dict[str, str] = {}
    lines: dict[str, int] = {}
    with _content(path, options) as content:
        rows = _topics(content) if content.lstrip().startswith("<") else _named(content, _QUERIES)
        for line, cells in rows or _plain(content, _QUERY_LINES, most_cells=2):
            if len(cells) != 2 or not all(cells):
                raise Unreadable("a query needs an id and a text, such as: 1<tab>red wine", line)
            id, text = cells
            if queries.setdefault(id, text) != text:
                raise Unreadable(f"query {id!r} has another text on line {lines[id]}.", line)
            lines[id] = line
        if not queries:
            raise Unreadable("it holds no queries.")
    return queries


def read_qrels(path: StrPath, options: ReadOptions | None = None) -> dict[str, dict[str, int]]:
    """For each query's id, the grade of each judged document. From 1 up, it is relevant."""
    qrels: dict[str, dict[str, int]] = {}
    with _content(path, options) as content:
        for line, cells in _named(content, _QRELS) or _plain(content, _QREL_LINES):
            if len(cells) == 4:  # TREC's second column is unused.
                del cells[1]
            if len(cells) != 3 or not all(cells):
                raise Unreadable(
                    "a judgment needs a query's id, a document's id and a grade, such as: "
                    "1 0 doc7 2. Write a space in an id as %20, or put tabs between the columns.",
                    line,
                )
            query, document, grade = cells[0], cells[1], _grade(cells[2], line)
            if qrels.setdefault(query, {}).setdefault(document, grade) != grade:
                raise Unreadable(
                    f"document {document!r} already has another grade for query {query!r}.", line
                )
        if not qrels:
            raise Unreadable("it holds no judgments.")
    return qrels


@contextmanager
def _content(path: StrPath, options: ReadOptions | None) -> Iterator[str]:
    """The file's text. A fault that is raised while it is in use gets the file's name."""
    try:
        with Path(path).open("rb") as stream:
            yield Text(stream, options or ReadOptions()).whole(limits.JSON_FILE_CHARACTERS)
    except Unreadable as fault:
        raise BadRecord(Place(str(path), fault.line), str(fault)) from None
    except RecursionError:
        raise BadRecord(Place(str(path)), limits.TOO_DEEP) from None


def _named(content: str, names: dict[str, tuple[str, ...]]) -> Iterator[Cells] | None:
    """The records of JSON or of a table with a header. None if the content is neither."""
    columns = Columns(names)
    text = Text(io.BytesIO(content.encode()), ReadOptions(encoding="utf-8"))
    rows: Iterable[Row]
    if re.search(r'^\s*[\[{]\s*["{]', text.start, re.MULTILINE):
        is_one_line = text.start.partition("\n")[0].rstrip().endswith("}")
        rows = read_json_lines(text) if is_one_line else read_json(text, columns)
    elif has_header(text.start, columns):
        rows = read_table(text, columns, "\t")
    else:
        return None

    def cells(row: Row) -> Cells:
        if isinstance(row, Unreadable):
            raise row
        line, values = row
        try:
            found = columns.fields(values) if isinstance(values, dict) else {}
        except Unreadable as fault:
            raise Unreadable(str(fault), line) from None
        for name, usual in names.items():
            if isinstance(values, dict) and not columns.match(tuple(values))[name]:
                raise Unreadable(f"it needs a column named one of: {', '.join(usual)}.", line)
        return line, [found.get(name, "") for name in names]

    return map(cells, rows)


def _plain(content: str, shapes: dict[str, str], most_cells: int = 0) -> Iterator[Cells]:
    """Lines with no header, cut at the delimiter whose shape most of them have."""
    lines = [
        (number, line)
        for number, line in enumerate(content.split("\n"), 1)
        if line.strip() and not line.startswith("# ")
    ]
    votes = {
        delimiter: sum(bool(re.match(shape, line)) for _, line in lines[:_VOTERS])
        for delimiter, shape in shapes.items()
    }
    delimiter = max(votes, key=votes.__getitem__)
    if delimiter in " :":  # Such files know no quoting.
        cut = delimiter.strip() or None
        yield from ((n, [c.strip() for c in line.split(cut, most_cells - 1)]) for n, line in lines)
        return
    width = 1 + min((line.count(delimiter) for _, line in lines[:_VOTERS]), default=0)
    for row in split_rows(((number, f"{line}\n") for number, line in lines), delimiter, width):
        if isinstance(row, Unreadable):
            raise row
        number, cells = row
        while not cells[-1].strip():
            cells.pop()
        if 0 < most_cells < len(cells):
            cells[most_cells - 1 :] = [" ".join(cells[most_cells - 1 :])]
        yield number, [cell.strip() for cell in cells]


def _topics(content: str) -> Iterator[Cells]:
    """TREC's topics, as SGML or XML. The query is the title."""
    preamble, *topics = _TOPIC.split(content)
    line = 1 + preamble.count("\n")
    for topic in topics:
        id, text = _TOPIC_ID.search(topic), _TOPIC_TEXT.search(topic)
        if not id or not text:
            raise Unreadable("a topic needs a <num> and a <title>.", line)
        number = id[1] or id[2]
        # The early topics are numbered 051, and their judgments 51.
        number = number.lstrip("0") or "0" if number.isdigit() else number
        yield line, [number, " ".join(html.unescape(text[1]).split())]
        line += topic.count("\n")


def whole_number(cell: str) -> int | None:
    """Spreadsheets and data frames write 2 as 2.0, 2,0 or 2E+00. But 2,000 may be thousands."""
    if not re.fullmatch(r"[+-]?\d{1,15}([.,]0{1,2}|([.,]\d+)?[eE]\+0?\d)?", cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == int(number) else None


def _grade(cell: str, line: int) -> int:
    grade = whole_number(cell)
    if grade is None or abs(grade) > _MAX_GRADE:
        raise Unreadable(f"the grade {cell[:40]!r} is not a whole number up to {_MAX_GRADE}.", line)
    return grade
