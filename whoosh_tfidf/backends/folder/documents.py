"""A user's document to the values of the index's fields, and back."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from numbers import Integral
from typing import Any

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.backends.folder.offsets import pack_offsets
from whoosh_tfidf.backends.folder.schema import (
    CATEGORY,
    FIELDS,
    ID,
    OFFSETS,
    TEXT,
    TITLE,
    URL,
    WORDS,
)
from whoosh_tfidf.errors import DocumentError, LimitError
from whoosh_tfidf.writing.pending_segment import MAX_FIELD_CHARACTERS

MAX_NAME = 4_096  # Characters in an id or a category.
OWN_NAMES = frozenset((ID, TEXT, TITLE, CATEGORY, URL))
LIST_WEIGHT = 0.5  # A list names every subject, and says nothing of any.

_SENTENCE_END = re.compile(r"[.!?](?!\S)|[。！？]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SEVERAL = (list, tuple, set, frozenset)


def encodable(text: str) -> str:
    """The text with a replacement mark for each lone surrogate, which UTF-8 cannot hold."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def id_of(value: object) -> str:
    return _name("An id", value)


def id_term(id: str) -> str:
    """What an id is indexed as. Different ids never share one."""
    return id if encodable(id) == id and not id.startswith("\0") else f"\0{id!a}"


def categories_of(value: object) -> list[str]:
    """The names in one category or several. A blank one is none."""
    if value is None:
        return []
    items = value if isinstance(value, _SEVERAL) else [value]
    names = (encodable(_name("A category", item)) for item in items if item is not None)
    return [name for name in dict.fromkeys(names) if name.strip()]


def indexed_text(title: str, text: str) -> str:
    """The text comes first, so that a position in the field is also one in the text."""
    return f"{text}\n{title}" if title else text


def to_fields(document: object, analyzer: Analyzer) -> dict[str, Any]:
    """The arguments of a writer's `update_document`."""
    if not isinstance(document, Mapping):
        raise DocumentError(f"Expected a dict with an id and text, not {type(document).__name__}.")
    if document.get(ID) is None or not (id := id_of(document[ID])):
        raise DocumentError("It has no id. Give it a string or a whole number as 'id'.")
    if TEXT not in document:
        names = ", ".join(map(repr, list(document)[:20]))
        raise DocumentError(f"It has no 'text', which may be empty. Its fields are: {names}.")
    text, title, url = (_string(document, name) for name in (TEXT, TITLE, URL))
    if (size := len(text) + len(title)) >= MAX_FIELD_CHARACTERS:
        raise LimitError(
            f"Its title and text have {size:,} characters, and must have fewer than"
            f" {MAX_FIELD_CHARACTERS:,}. Split it into parts."
        )
    categories = categories_of(document.get(CATEGORY))
    category = categories[0] if categories == [document.get(CATEGORY)] else categories
    kept = {ID: id, TEXT: text, TITLE: title or None, CATEGORY: category or None, URL: url or None}
    further = {
        name: value
        for name, value in document.items()
        if name != ID and (kept.get(name) is None or kept[name] != value)
    }
    both = indexed_text(title, text)
    edges = analyzer.edges(both)  # The writer asks for the same next, so Chinese is cut only once.
    edges = edges[: 2 * bisect_left(edges[::2], len(text))]
    return kept | {
        ID: id_term(id),
        f"_stored_{ID}": id,
        TEXT: both,
        f"_stored_{TEXT}": text,
        WORDS: both,
        OFFSETS: pack_offsets(text, edges),
        f"_{TEXT}_boost": LIST_WEIGHT if _is_list(text, len(edges) // 2) else 1.0,
        FIELDS: further or None,
    }


def from_fields(stored: dict[str, Any], text: str) -> dict[str, Any]:
    further = stored.pop(FIELDS, {})
    return stored | {TEXT: text} | further


def _is_list(text: str, words: int) -> bool:
    """Many short lines and hardly a sentence: an index or a table of contents."""
    lines = sum(1 for line in text.split("\n") if line.strip())
    return lines >= 30 and words <= 7 * lines and len(_SENTENCE_END.findall(text)) < lines / 7


def _string(document: Mapping[Any, Any], name: str) -> str:
    value = document.get(name)
    if value is not None and not isinstance(value, str):
        raise DocumentError(f"Its {name!r} must be a string, not {type(value).__name__}.")
    return encodable(value or "")


def _name(what: str, value: object) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str):
        raise DocumentError(
            f"{what} must be a string or a whole number, not {type(value).__name__}."
        )
    if len(value) > MAX_NAME:
        raise LimitError(f"{what} has {len(value):,} characters; the limit is {MAX_NAME:,}.")
    return str.__str__(value)  # The plain value of a subclass, such as an enum's.
