"""Conditions as they are typed in a command or an address, such as price>=10, to a `where`."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from whoosh_tfidf.backends.page import Hit
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.query.fields import Fields, indexed_text
from whoosh_tfidf.sources.notation import Notation

FORMS = "NAME=VALUE, also with != < <= > >=, or all:NAME=VALUE, has:NAME or no:NAME"

_OPERATORS = {"=": "any", "!=": "not", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_COMPARISON = re.compile(r"([^<>=]+?)(!=|[<>]=?|==?)(.*)", re.DOTALL)
_PRESENCE = re.compile(r"(has|no):(.+)")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+\.[0-9]+")


def where_of(conditions: Iterable[str], fields: Fields) -> dict[str, Any]:
    """All must hold, but several `=` on one field give a choice."""
    gathered: dict[str, dict[str, Any]] = {}
    for condition in conditions:
        name, operator, value = _parts(condition, fields)
        operators = gathered.setdefault(name, {})
        if operator in ("any", "all", "not"):
            operators.setdefault(operator, []).append(value)
        elif operators.setdefault(operator, value) != value:
            raise InputError(f"Two conditions of one kind on {name!r} disagree. Give one.")
    return {name: _joined(name, operators) for name, operators in gathered.items()}


def similar_among(
    collection: Collection, where: dict[str, Any], id: str | None, text: str | None, limit: int
) -> list[Hit]:
    """The nearest documents that meet `where`, to one that need not meet it itself."""
    view = collection.restricted(where) if where else collection
    if id is not None and id not in view:
        document = collection.get(id)
        further = Fields(collection.fields).texts_of(document).values()
        title, body = document.get("title") or "", document.get("text") or ""
        id, text = None, indexed_text(title, body, further)
    return view.similar(id=id, text=text, limit=limit)


def _parts(condition: str, fields: Fields) -> tuple[str, str, Any]:
    if found := _COMPARISON.fullmatch(condition):
        name, operator = found[1].strip(), _OPERATORS[found[2].replace("==", "=")]
        if operator == "any" and name.startswith("all:"):
            name, operator = name.removeprefix("all:"), "all"
        fields.with_values(name)
        # Spaces count in a value, unless the operator has them on both sides.
        text = found[3].strip() if found[1].endswith(" ") else found[3]
        return name, operator, _value(name, text, fields.declared.get(name, str))
    if found := _PRESENCE.fullmatch(condition):
        return fields.with_values(found[2]).name, "exists", found[1] == "has"
    raise InputError(f"A condition is {FORMS}. In a shell, put quotes around it.")


def _value(name: str, text: str, kind: Any) -> Any:
    if not text:
        raise InputError(f"The condition on {name!r} has no value. To find none, use no:{name}.")
    if kind is str:
        return text
    if kind in (int, float) and _PLAIN_NUMBER.fullmatch(text.strip()):
        return float(text)  # As JSON has it, so that a value in an answer can be sent back.
    try:
        return Notation().read(text, kind)
    except ValueError as error:
        example = {date: "2026-12-31", datetime: "2026-12-31T23:59", bool: "yes"}.get(kind, "1234")
        raise InputError(f"{text!r:.80} for {name!r} {error}. Write it like {example}.") from None


def _joined(name: str, operators: dict[str, Any]) -> Any:
    choices = operators.pop("any", [])
    if not operators:
        return choices
    if len(choices) > 1:
        raise InputError(f"A choice of values for {name!r} can have no other condition on it.")
    return operators | {"all": operators.get("all", []) + choices} if choices else operators
