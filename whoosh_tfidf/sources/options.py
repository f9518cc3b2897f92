"""How files are to be read."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from whoosh_tfidf.query.fields import Declaration
from whoosh_tfidf.sources.errors import SourceError
from whoosh_tfidf.sources.notation import Notation

_SUFFIXES = {
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown", ".mdx"),
    "text": (".txt", ".text", ".rst"),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
}
FORMATS = tuple(_SUFFIXES)
_REPEATABLE = ("text_columns", "list_columns")


def format_of(name: str) -> str | None:
    """The format that a file's name promises, if it is one of ours."""
    name = name.lower().removesuffix(".gz")
    return next((format for format, ends in _SUFFIXES.items() if name.endswith(ends)), None)


@dataclass(frozen=True)
class ReadOptions:
    """Every setting that changes which documents a file gives.

    `language` says which Windows code page to expect beside Unicode; `encoding` overrides both.
    `format`, one of FORMATS, is for standard input and for named files of an unknown type.
    The columns are for tables and JSON. Several `text_columns` are joined.
    A cell of the `list_columns` holds several values.
    `fields` are the collection's. Their values get their types, as they are written in `locale`.
    `private_pages` reads drafts and noindex pages too. No later run inherits it.
    An empty string stands for the default, and so undoes the setting of an earlier run.
    """

    language: str = "en"
    encoding: str | None = None
    format: str | None = None
    id_column: str | None = None
    title_column: str | None = None
    text_columns: Sequence[str] = ()
    category_column: str | None = None
    url_column: str | None = None
    private_pages: bool = False
    list_columns: Sequence[str] = ()
    locale: str | None = None
    fields: Mapping[str, Declaration] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for option in _REPEATABLE:
            names = getattr(self, option)
            object.__setattr__(self, option, (names,) if isinstance(names, str) else tuple(names))
        Notation(self.locale)  # It checks the name.
        if self.format and self.format not in FORMATS:
            raise SourceError(f"No format {self.format!r}. The formats are: {', '.join(FORMATS)}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise SourceError(
                f"No encoding {self.encoding!r}. Common ones are utf-8, utf-16, cp1252 and gbk."
            ) from None

    def over(self, recorded: Mapping[str, Any]) -> Self:
        """These options, with an earlier run's `as_record()` for those that are not given."""
        given = {name: value for name, value in vars(self).items() if value not in (None, ())}
        for option in given.keys() & _REPEATABLE:
            given[option] = tuple(filter(None, given[option]))
        return replace(self, **{**recorded, **given})

    def as_record(self) -> dict[str, Any]:
        lasting = vars(self).keys() - {"language", "private_pages", "fields"}
        return {name: value for name, value in vars(self).items() if value and name in lasting}
