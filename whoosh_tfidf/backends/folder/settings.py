"""A collection's fields and synonyms. They are JSON in its schema, so a commit changes them."""

import json
from typing import Any

from whoosh import fields as whoosh_fields
from whoosh.fields import Schema

from whoosh_tfidf.query.fields import TEXT, TYPE_NAMED, Fields, Text
from whoosh_tfidf.query.synonyms import Synonyms


def fields_of(schema: Schema) -> Fields:
    """Each is stored as the name of its type or, for a `Text`, as its weight."""
    stored = _settings(schema).get("fields", {})
    return Fields({name: TYPE_NAMED.get(kind) or Text(kind) for name, kind in stored.items()})


def synonyms_of(schema: Schema) -> Synonyms:
    return Synonyms(_settings(schema).get("synonyms", []), schema[TEXT].analyzer)


def set_fields(schema: Schema, fields: Fields) -> None:
    """Also gives the schema the fields that stand for them."""
    for key in {fields.body, *fields.texts.values()} - set(schema.names()):
        schema.add(key, whoosh_fields.TEXT(schema[TEXT].analyzer))
    for field in fields.indexed:
        if field.key not in schema:
            schema.add(field.key, whoosh_fields.ID())
    stored = {
        name: float(kind.weight) if isinstance(kind, Text) else kind.__name__
        for name, kind in fields.declared.items()
    }
    _change(schema, fields=stored)


def set_synonyms(schema: Schema, groups: list[list[str]]) -> None:
    _change(schema, synonyms=groups)


def _settings(schema: Schema) -> dict[str, Any]:
    """Format 1 has none."""
    return json.loads(getattr(schema, "settings", "{}"))


def _change(schema: Schema, **changes: object) -> None:
    schema.settings = json.dumps(_settings(schema) | changes)
