"""The fields that a collection declares, and the fields of its index that stand for them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

from whoosh_tfidf.checks import check_number
from whoosh_tfidf.errors import InputError, UnknownFieldError
from whoosh_tfidf.query.values import CATEGORIES, IDS, KINDS, Kind, encodable, items_of

ID = "id"
TEXT = "text"  # Holds all that is searched: a document's text, its title and its `Text` fields.
BODY = "body"  # The same without the `Text` fields. It exists only beside them.
TITLE = "title"
CATEGORY = "category"
URL = "url"
OWN_NAMES = frozenset((ID, TEXT, TITLE, CATEGORY, URL))  # Any document may have these.

TITLE_WEIGHT = 0.3  # On top of what a title's words count as a part of the text.
MAX_FIELDS, MAX_FIELD_NAME = 200, 64
_SORTED_CHARACTERS = 100


@dataclass(frozen=True)
class Text:
    """A field that is searched. A word in it counts `weight` times as much as one in `text`."""

    weight: float = 1

    def __post_init__(self) -> None:
        check_number("A Text field's weight", self.weight, 0.001, 1000)


Declaration = type | Text
TYPE_NAMED = {kind.__name__: kind for kind in KINDS}

_BUILT_IN: dict[str, Declaration] = {ID: str, CATEGORY: str, TEXT: Text()}
_RESERVED = ("sections", "language")


class Field(NamedTuple):
    """A field with values to filter, sort or count by."""

    name: str
    key: str  # Its name in the index.
    kind: Kind

    def term(self, value: object) -> str:
        try:
            return self.kind.term(value)
        except (TypeError, ValueError, OverflowError):
            raise InputError(
                f"The field {self.name!r} holds {self.kind.description},"
                f" not the {type(value).__name__} {value!r:.80}."
            ) from None


class Fields:
    """Each key holds its field's type, so a condition that outlives the type fails."""

    def __init__(self, declared: Mapping[str, Declaration], built_in: bool = True) -> None:
        self.declared = dict(declared)
        self.texts: dict[str, str] = {}  # The key of each `Text` field.
        self.valued: dict[str, Field] = {}
        self.sorted_texts: dict[str, Field] = {}
        self.weights: dict[str, float] = {}  # By key: where a word counts besides the `body`.
        if built_in:
            self.valued = {ID: Field(ID, ID, IDS), CATEGORY: Field(CATEGORY, CATEGORY, CATEGORIES)}
        if not isinstance(declared.get(TITLE), Text):
            self.weights[TITLE] = TITLE_WEIGHT
        for name, kind in declared.items():
            escaped = quote(name, safe="")
            if isinstance(kind, Text):
                key = self.texts[name] = f"text.{escaped}"
                self.weights[key] = kind.weight
                self.sorted_texts[name] = Field(name, f"order.{escaped}", _OPENINGS)
            else:
                self.valued[name] = Field(name, f"{kind.__name__}.{escaped}", KINDS[kind])
        # Those whose terms come from a declared field's values.
        self.indexed = [self.sorted_texts.get(name) or self.valued[name] for name in declared]
        self.body = BODY if self.texts else TEXT
        self.in_search_box = {TITLE: TITLE} | self.texts

    def texts_of(self, document: Mapping[Any, Any]) -> dict[str, str]:
        """What its `Text` fields hold, besides the title. Each item of a list is a line."""
        return {
            name: encodable("\n".join(items_of(document.get(name))))
            for name in self.texts
            if name != TITLE
        }

    def with_values(self, name: Any) -> Field:
        if not self.valued:
            raise InputError("Filters, sorts and facets need a collection, not a stock index.")
        if not isinstance(name, str) or name not in self.valued:
            if name in (*self.in_search_box, TEXT):
                raise InputError(
                    f"The field {name!r} is searched by its words, and has no exact values."
                    f" Those that have are: {', '.join(sorted(self.valued))}."
                )
            raise UnknownFieldError(name, [*self.valued, *self.texts])
        return self.valued[name]

    def extended(self, further: object) -> "Fields":
        """With a user's declarations. They may repeat a field, or give it another weight."""
        if not isinstance(further, Mapping):
            raise InputError(f"fields must be a dict from names to types, not {further!r:.80}.")
        declared = dict(self.declared)
        for name, given in further.items():
            kind = Text() if given is Text else given
            _check_declaration(name, kind)
            known = _BUILT_IN.get(name) or declared.get(name, kind)
            if known != kind and (name == TEXT or not type(known) is type(kind) is Text):
                raise InputError(
                    f"The field {name!r} is {type_name(known)}, and cannot become"
                    f" {type_name(kind)}. Use another name, or a new collection."
                )
            if name not in _BUILT_IN:
                declared[name] = kind
        if len(declared) > MAX_FIELDS:
            raise InputError(f"A collection can declare {MAX_FIELDS} fields, not {len(declared)}.")
        return Fields(declared)


def indexed_text(title: str, text: str, further: Iterable[str] = ()) -> str:
    """The text comes first, so that a position in the field is also one in the text."""
    return "\n".join([text, *filter(None, [title, *further])])


def type_name(kind: Declaration) -> str:
    return repr(kind) if isinstance(kind, Text) else kind.__name__


def _check_declaration(name: object, kind: object) -> None:
    is_name = isinstance(name, str) and 0 < len(name) <= MAX_FIELD_NAME and name.isprintable()
    if not is_name or str(name).startswith("-"):
        raise InputError(
            f"{name!r:.80} cannot name a field. Use up to {MAX_FIELD_NAME} printable characters"
            " that do not start with a dash."
        )
    if name in _RESERVED:
        raise InputError(f"The name {name!r} is reserved. Give the field another.")
    if not isinstance(kind, Text) and not any(kind is known for known in KINDS):
        raise InputError(
            f"The field {name!r} cannot be a {kind!r:.80}. Use Text() or one of:"
            f" {', '.join(map(type_name, KINDS))}. Each also takes lists."
        )
    if name in (TITLE, URL) and kind is not str and not isinstance(kind, Text):
        raise InputError(f"A document's {name!r} is a string. Declare it as str or Text().")


def _opening(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError
    return "=" + encodable(text[:_SORTED_CHARACTERS]).casefold()


_OPENINGS = Kind(_opening, lambda term: term[1:], "text")
