"""One file to its documents, with the ids, categories and urls that it does not give itself."""

import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.declared import Declared, holds_strings
from whoosh_tfidf.sources.decoding import Text
from whoosh_tfidf.sources.errors import BadRecord, Cause, Place, Unreadable, Withheld, empty_export
from whoosh_tfidf.sources.fields import Columns, with_lists
from whoosh_tfidf.sources.front_matter import split_front_matter
from whoosh_tfidf.sources.html import read_html
from whoosh_tfidf.sources.json_rows import read_json, read_json_lines
from whoosh_tfidf.sources.listing import (
    STDIN,
    SourceFile,
    StrPath,
    by_owner,
    list_files,
    locate,
    shown,
)
from whoosh_tfidf.sources.markdown import read_markdown
from whoosh_tfidf.sources.notation import Notation
from whoosh_tfidf.sources.options import ReadOptions, format_of
from whoosh_tfidf.sources.publishing import check_public
from whoosh_tfidf.sources.tables import Row, read_table

Document = dict[str, Any]
OnBad = Callable[[BadRecord], object]

_PAGE_READERS: dict[str, Callable[[str], Document]] = {
    "html": read_html,
    "markdown": read_markdown,
    "text": lambda text: {"text": "\n".join(map(str.rstrip, text.strip().split("\n")))},
}


class Record(NamedTuple):
    document: Document
    place: Place


def read(
    sources: Iterable[StrPath],
    options: ReadOptions | None = None,
    *,
    exclude: Sequence[str] = (),
    follow_links: bool = False,
    on_bad: OnBad | None = None,
) -> Iterator[Record]:
    """Every record of these sources. A bad one raises `BadRecord`, or is passed to `on_bad`."""
    options = options or ReadOptions()
    for part in by_owner([locate(name) for name in sources], exclude, follow_links, {}):
        for file in list_files(part, options).files:
            for result in read_file(file, options):
                if isinstance(result, Record):
                    yield result
                elif isinstance(result, BadRecord):
                    if on_bad is None:
                        raise result
                    on_bad(result)


def read_file(file: SourceFile, options: ReadOptions) -> Iterator[Record | BadRecord | Cause]:
    """A `Cause` stands for a page that is left out."""
    name = shown(file.path)
    try:
        for row in _documents(file, options):
            if isinstance(row, Unreadable):
                yield BadRecord(Place(name, row.line), str(row), row.row)
            else:
                line, document = row
                if file.category:
                    document.setdefault("category", file.category)
                yield Record(document, Place(name, line))
    except Withheld as page:
        yield page.cause
    except Unreadable as fault:
        yield BadRecord(Place(name, fault.line), str(fault))
    except RecursionError:
        yield BadRecord(Place(name), limits.TOO_DEEP)
    except UnicodeError:
        yield BadRecord(Place(name), "the text is cut off or in another encoding. Give --encoding.")
    except OSError as error:
        yield BadRecord(Place(name), f"cannot read it: {error.strerror}.")


def _documents(file: SourceFile, options: ReadOptions) -> Iterator[Row]:
    with nullcontext(sys.stdin.buffer) if file.path == STDIN else file.path.open("rb") as stream:
        format = format_of(file.path.name) or options.format
        text = Text(stream, options, is_html=format == "html")
        format = format or _format_of_pipe(text.start)
        declared = Declared(options.fields, Notation(options.locale, options.language))
        if format in _PAGE_READERS:
            source = text.whole(limits.DOCUMENT_CHARACTERS)
            page = _page(file, _page_fields(source, format, options))
            yield 0, declared.typed(page, page)
            return
        if format == "jsonl" and text.is_empty and file.path != STDIN:
            raise empty_export()
        columns = Columns.of_rows(options)
        if format == "jsonl" and not text.start.startswith("["):
            rows = read_json_lines(text)
        elif format in ("json", "jsonl"):
            rows = read_json(text, columns)
        else:
            rows = read_table(text, columns, "\t" if format == "tsv" else ",")
        yield from _identified(rows, columns, declared, options.list_columns, file.id)


def _format_of_pipe(start: str) -> str:
    first_line = start.partition("\n")[0].strip()
    # An indented object has its opening brace alone on the line.
    if not first_line or (first_line.startswith("{") and first_line != "{"):
        return "jsonl"
    return "json" if first_line.startswith(("[", "{")) else "csv"


def _page_fields(source: str, format: str, options: ReadOptions) -> Document:
    strings = [name for name, kind in options.fields.items() if holds_strings(kind)]
    front, body = ({}, source) if format == "text" else split_front_matter(source, strings)
    fields = _PAGE_READERS[format](body)
    robots = fields.pop("robots", "")
    if not options.private_pages:
        check_public(_front_matter_of_text(source) if format == "text" else front)
        check_public({"robots": robots})
    fields |= front
    if title := fields.get("title"):
        # A heading that became the title is not text too, or snippets would repeat it.
        fields["text"] = fields["text"].removeprefix(f"{title}\n")
    return fields


def _front_matter_of_text(source: str) -> Document:
    """It stays a part of the text, but can mark a draft. Plain text may also open with a rule."""
    try:
        return split_front_matter(source)[0] if source.lstrip().startswith(("---", "+++")) else {}
    except Unreadable:
        return {}


def _page(file: SourceFile, fields: Document) -> Document:
    name = PurePosixPath(file.id.rpartition("/")[2].removesuffix(".gz"))
    if file.path == STDIN:
        # With one id for all, each page piped in would replace the last.
        return {"id": f"{file.id}#{_digest(fields)}", **fields}
    url = quote(os.fsencode(file.relative or file.path.name))
    return {"id": file.id, "url": url, **fields, "title": fields.get("title") or name.stem}


def _identified(
    rows: Iterable[Row], columns: Columns, declared: Declared, lists: Sequence[str], file_id: str
) -> Iterator[Row]:
    copies: Counter[str] = Counter()
    for row in rows:
        if isinstance(row, Unreadable):
            yield row
            continue
        line, values = row
        try:
            record = with_lists(values, lists) if lists and isinstance(values, dict) else values
            document = _row_fields(record, columns)
            typed = declared.typed(document, record)
        except Unreadable as fault:
            yield Unreadable(str(fault), line, repr(values))
            continue
        if "id" not in document:
            digest = _digest(document)  # Not of `typed`, or declaring a field would change ids.
            copies[digest] += 1
            copy = f"-{copies[digest]}" if copies[digest] > 1 else ""
            typed = {"id": f"{file_id}#{digest}{copy}", **typed}
        yield line, typed


def _row_fields(values: Any, columns: Columns) -> Document:
    if not isinstance(values, dict):
        raise Unreadable('the record is not an object such as {"text": "…"}.')
    if not columns.suffice(tuple(values)):
        columns.require(values, 0)
    document = columns.fields(values)
    if len(document["text"]) + len(document.get("title", "")) > limits.DOCUMENT_CHARACTERS:
        raise limits.too_long("the text", limits.DOCUMENT_CHARACTERS)
    return document


def _digest(document: Document) -> str:
    """Depends on neither the row's position, nor the columns' order, nor empty cells."""
    filled = {name: value for name, value in document.items() if value not in ("", None)}
    return hashlib.sha256(json.dumps(filled, sort_keys=True).encode()).hexdigest()[:16]
