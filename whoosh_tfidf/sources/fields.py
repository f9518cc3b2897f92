"""Named values, such as a row's cells, to a document's fields."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from functools import lru_cache
from typing import Any, Self

from whoosh_tfidf.query.values import encodable
from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.options import ReadOptions

# For each field, the first of these names that a record has is taken.
_USUAL_NAMES = {
    "id": ("id", "_id", "doc_id", "docid", "document_id"),
    "title": ("title", "question", "headline", "subject", "name"),
    "text": ("text", "body", "content", "contents", "answer", "description", "abstract", "summary"),
    "category": ("category", "categories"),
    "url": ("url", "link", "permalink"),
}


@lru_cache(maxsize=1024)  # Each row of a file has the same names.
def folded(name: str) -> str:
    """A column's name without the differences that people do not mean: "Doc ID" is "doc_id"."""
    return "_".join(name.casefold().replace("-", " ").split())


class Columns:
    """Which of a record's names hold which fields."""

    def __init__(
        self, usual: Mapping[str, Sequence[str]], chosen: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._usual = usual
        self._chosen = chosen or {}
        self._known = {
            folded(n) for names in (*usual.values(), *self._chosen.values()) for n in names
        }
        # The rows of a file nearly always have the same names.
        self.match = lru_cache(maxsize=64)(self._match)

    @classmethod
    def of_rows(cls, options: ReadOptions) -> Self:
        single = {
            "id": options.id_column,
            "title": options.title_column,
            "category": options.category_column,
            "url": options.url_column,
        }
        chosen: dict[str, Sequence[str]] = {field: [name] for field, name in single.items() if name}
        if options.text_columns:
            chosen["text"] = options.text_columns
        return cls(_USUAL_NAMES, chosen)

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._known

    def is_text(self, name: str) -> bool:
        return folded(name) in map(folded, self._chosen.get("text") or self._usual["text"])

    def _match(self, names: tuple[str, ...]) -> dict[str, list[str]]:
        free = {folded(name): name for name in reversed(names)}
        matched = {
            field: [free[folded(name)] for name in wanted if folded(name) in free]
            for field, wanted in self._chosen.items()
        }
        taken = {name for found in matched.values() for name in found}
        for field, usual in self._usual.items():
            found = [free[name] for name in usual if name in free and free[name] not in taken]
            matched.setdefault(field, found[:1])
        return matched

    def suffice(self, names: tuple[str, ...]) -> bool:
        """Records may leave out any field but the text, and an id that the user asked for."""
        matched = self.match(names)
        return bool(matched["text"] and (matched["id"] or "id" not in self._chosen))

    def require(self, names: Iterable[str], line: int) -> None:
        """Refuse names that lack the text, or a column that the user asked for."""
        present = list(names)
        known = set(map(folded, present))
        missing = [n for wanted in self._chosen.values() for n in wanted if folded(n) not in known]
        if missing or not self.match(tuple(present))["text"]:
            lack = f"no column {missing[0]!r}" if missing else "no column for the text"
            shown = ", ".join(repr(name[:40]) for name in present[:20] if name) or "none"
            cure = "" if missing else " Name it with --text-column, or --exclude the file."
            raise Unreadable(f"{lack}. The columns are: {shown}.{cure}", line)

    def fields(self, record: dict[str, Any]) -> dict[str, Any]:
        """The record as a document, with no empty id, title, category or url."""
        record = plain(record)
        matched = self.match(tuple(record))
        fields: dict[str, Any] = {}
        for field, names in matched.items():
            parts = [part for name in names for part in strings_in(record[name], name)]
            if field == "text":
                fields[field] = "\n".join(parts)
            elif field == "category" and parts and isinstance(record[names[0]], list):
                fields[field] = parts
            elif field in ("id", "url") and len(parts) > 1:
                raise Unreadable(f"{names[0]!r} holds several values. Give it one.")
            elif parts:
                fields[field] = " ".join(parts)
        used = {name for names in matched.values() for name in names}
        for name, value in record.items():
            if name not in used:
                fields[f"original_{name}" if name in _USUAL_NAMES else name] = value
        return fields


def with_lists(record: dict[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    """With these columns' cells split at ; or |, or else at commas."""
    wanted = set(map(folded, columns))
    return record | {
        name: strings_in(re.split("[;|]" if ";" in cell or "|" in cell else ",", cell), name)
        for name, cell in record.items()
        if folded(name) in wanted and isinstance(cell, str)
    }


def strings_in(value: Any, name: str) -> list[str]:
    if isinstance(value, str):
        return [stripped] if (stripped := value.strip()) else []
    if isinstance(value, list):
        return [part for item in value for part in strings_in(item, name)]
    if isinstance(value, dict):
        # Exports wrap single values: {"$oid": …} from MongoDB, {"rendered": …} from WordPress.
        if len(value) > 1:
            raise Unreadable(f"{name!r} holds an object. Give it a string, or name another column.")
        return strings_in(list(value.values()), name)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return [] if value is None else [json.dumps(value)]


def plain(value: Any, depth: int = 0) -> Any:
    """The value as strict JSON in UTF-8 can hold it."""
    if isinstance(value, str):
        return encodable(value)
    if depth > limits.VALUE_DEPTH:
        raise Unreadable(limits.TOO_DEEP)
    if isinstance(value, dict):
        return {plain(name, depth): plain(item, depth + 1) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item, depth + 1) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value
