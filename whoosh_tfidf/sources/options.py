"""How files are to be read."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from whoosh_tfidf.sources.errors import SourceError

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

    def __post_init__(self) -> None:
        names = [self.text_columns] if isinstance(self.text_columns, str) else self.text_columns
        object.__setattr__(self, "text_columns", tuple(names))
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
        if "text_columns" in given:
            given["text_columns"] = tuple(filter(None, self.text_columns))
        return replace(self, **{**recorded, **given})

    def as_record(self) -> dict[str, Any]:
        lasting = vars(self).keys() - {"language", "private_pages"}
        return {name: value for name, value in vars(self).items() if value and name in lasting}
