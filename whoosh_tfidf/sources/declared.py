"""A record's values for the fields that a collection declares, each in its field's type."""

from collections.abc import Mapping
from typing import Any

from whoosh_tfidf.query.fields import OWN_NAMES, Declaration, Text
from whoosh_tfidf.query.values import KINDS
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.fields import folded, plain, strings_in
from whoosh_tfidf.sources.notation import Ambiguous, Notation

_NOTHING = {"", "-", "–", "—", "n/a", "#n/a", "na", "nan", "nat", "none", "null", r"\n"}
_GIVE_LOCALE = "Say how the file is written, as with --locale en_US, en_GB or de."


def holds_strings(kind: Declaration) -> bool:
    return kind is str or isinstance(kind, Text)


class Declared:
    def __init__(
        self, fields: Mapping[str, Declaration], notation: Notation, cure: str = _GIVE_LOCALE
    ) -> None:
        """`cure` is what to do about an ambiguous value."""
        self._fields = {name: kind for name, kind in fields.items() if name not in OWN_NAMES}
        self._notation, self._cure = notation, cure

    def typed(self, document: dict[str, Any], record: Mapping[str, Any]) -> dict[str, Any]:
        """`record` is what the document was made of. A column may be its title, and a field too."""
        if not self._fields:
            return document
        columns = {folded(name): name for name in record if isinstance(name, str)}
        typed = dict(document)
        for name, kind in self._fields.items():
            if (column := name if name in record else columns.get(folded(name))) is not None:
                if column not in OWN_NAMES and (column == name or column not in self._fields):
                    typed.pop(column, None)
                if (value := self._value(plain(record[column]), kind, column)) is not None:
                    typed[name] = value
        return typed

    def _value(self, given: Any, kind: Declaration, column: str) -> Any:
        """None if it is absent."""
        if isinstance(given, list):
            values = [self._value(item, kind, column) for item in given]
            return [value for value in values if value is not None]
        if holds_strings(kind):
            given = " ".join(strings_in(given, column)) or None
        elif isinstance(given, str) and isinstance(kind, type):
            given = self._read(given, kind, column)
        elif kind is bool and given in (0, 1):
            given = bool(given)
        if given is None or isinstance(kind, Text):
            return given
        try:
            KINDS[kind].term(given)
        except (TypeError, ValueError, OverflowError):
            holds = KINDS[kind].description
            raise Unreadable(f"{column!r} holds {holds}, not {given!r:.80}. Correct it.") from None
        return kind(given) if kind in (int, float) else given

    def _read(self, text: str, kind: type, column: str) -> Any:
        if text.strip().lower() in _NOTHING:
            return None
        try:
            return self._notation.read(text, kind)
        except ValueError as error:
            cure = self._cure if isinstance(error, Ambiguous) else "Correct it, or leave it empty."
            raise Unreadable(f"{text!r:.80} in {column!r} {error}. {cure}") from None
