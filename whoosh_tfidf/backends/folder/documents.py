"""A user's document to the values of the index's fields, and back."""

import re
from bisect import bisect_left
from collections.abc import Mapping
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
from whoosh_tfidf.errors import DocumentError, InputError, LimitError
from whoosh_tfidf.query.fields import BODY, Fields, indexed_text
from whoosh_tfidf.query.values import categories_of, encodable, id_of, id_term, is_absent, items_of
from whoosh_tfidf.writing.pending_segment import MAX_FIELD_CHARACTERS

LIST_WEIGHT = 0.5  # A list names every subject, and says nothing of any.

_SENTENCE_END = re.compile(r"[.!?](?!\S)|[。！？]")
_ABSENT = ...  # Kept as the text of a document that was given none.


def to_fields(document: object, analyzer: Analyzer, fields: Fields) -> dict[str, Any]:
    """The arguments of a writer's `update_document`."""
    if not isinstance(document, Mapping):
        raise DocumentError(f"Expected a dict with an id and text, not {type(document).__name__}.")
    if is_absent(document.get(ID)) or not (id := id_of(document[ID])):
        raise DocumentError("It has no id. Give it a string or a whole number as 'id'.")
    if TEXT not in document and TITLE not in document and not fields.declared:
        names = ", ".join(map(repr, list(document)[:20]))
        raise DocumentError(f"It has no 'text', which may be empty. Its fields are: {names}.")
    text, title, url = (_string(document, name) for name in (TEXT, TITLE, URL))
    terms = _terms(document, fields)
    texts = fields.texts_of(document)
    whole = indexed_text(title, text, texts.values())
    if (size := len(whole) - bool(title)) >= MAX_FIELD_CHARACTERS:
        raise LimitError(
            f"Its title and text have {size:,} characters, and must have fewer than"
            f" {MAX_FIELD_CHARACTERS:,}. Split it into parts."
        )
    categories = categories_of(document.get(CATEGORY))
    category = categories[0] if categories and isinstance(document[CATEGORY], str) else categories
    kept = {ID: id, TEXT: text, TITLE: title or None, CATEGORY: category or None, URL: url or None}
    further = {
        name: value
        for name, value in document.items()
        if name != ID and (kept.get(name) is None or not _is_same(kept[name], value))
    }
    if TEXT not in document:
        further[TEXT] = _ABSENT
    edges = analyzer.edges(whole)  # The writer asks for the same next, so Chinese is cut only once.
    edges = edges[: 2 * bisect_left(edges[::2], len(text))]
    own = kept | {
        ID: id_term(id),
        f"_stored_{ID}": id,
        TEXT: whole,
        f"_stored_{TEXT}": text,
        WORDS: whole,
        OFFSETS: pack_offsets(text, edges),
        f"_{TEXT}_boost": LIST_WEIGHT if _is_list(text, len(edges) // 2) else 1.0,
        FIELDS: further or None,
    }
    if fields.texts:
        own[BODY] = text if TITLE in fields.texts else indexed_text(title, text)
        own[f"_{BODY}_boost"] = own[f"_{TEXT}_boost"]
        own |= {key: texts.get(name, title) or None for name, key in fields.texts.items()}
    return own | terms


def from_fields(stored: dict[str, Any], text: str) -> dict[str, Any]:
    further = stored.pop(FIELDS, {})
    document = stored | {TEXT: text} | further
    if document[TEXT] is _ABSENT:
        del document[TEXT]
    return document


def _terms(document: Mapping[Any, Any], fields: Fields) -> dict[str, str | list[str]]:
    """For each declared field that has values, by its key."""
    found: dict[str, str | list[str]] = {}
    for field in fields.indexed:
        try:
            terms = [field.term(item) for item in items_of(document.get(field.name))]
        except InputError as error:
            raise DocumentError(str(error)) from None
        if terms:
            found[field.key] = terms if len(terms) > 1 else terms[0]
    return found


def _is_same(kept: object, given: object) -> bool:
    return isinstance(given, str | list) and kept == given  # An array would compare item by item.


def _is_list(text: str, words: int) -> bool:
    """Many short lines and hardly a sentence: an index or a table of contents."""
    lines = sum(1 for line in text.split("\n") if line.strip())
    return lines >= 30 and words <= 7 * lines and len(_SENTENCE_END.findall(text)) < lines / 7


def _string(document: Mapping[Any, Any], name: str) -> str:
    value = document.get(name)
    if is_absent(value):
        return ""
    if not isinstance(value, str):
        raise DocumentError(f"Its {name!r} must be a string, not {type(value).__name__}.")
    return encodable(value)
