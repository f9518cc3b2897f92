"""A caller's `where`, `sort` and `facets`, as parts of a request."""

from collections.abc import Mapping
from typing import Any

from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.query.fields import Field, Fields
from whoosh_tfidf.query.request import Condition, Order
from whoosh_tfidf.query.tree import EVERYTHING, AllBut, Boolean, Node, Within
from whoosh_tfidf.query.values import KINDS, is_absent, listed, native

MAX_VALUES, MAX_NESTING = 100_000, 8

_BOUNDS = ("gt", "gte", "lt", "lte")
_OPERATORS = (*_BOUNDS, "all", "not", "exists")
_NEXT = b"\0"  # No term lies between another and that one with this after it.


def conditions_of(where: object, fields: Fields) -> tuple[Condition, ...]:
    if not isinstance(where, Mapping):
        raise InputError(f"where must be a dict from fields to values, not {where!r:.80}.")
    named = [(fields.with_values(name), wanted) for name, wanted in where.items()]
    return tuple([Condition(_node(field, wanted, 0), field.key) for field, wanted in named])


def orders_of(sort: object, fields: Fields) -> tuple[Order, ...]:
    orders: dict[str, Order] = {}
    for given in listed(sort):
        if not isinstance(given, str):
            raise InputError(f"sort takes the names of fields, not {given!r:.80}.")
        name = given.removeprefix("-")
        field = fields.sorted_texts.get(name) or fields.with_values(name)
        orders.setdefault(given, Order(field.key, descending=name != given))
    return tuple(orders.values())


def facets_of(names: object, fields: Fields) -> tuple[str, ...]:
    return tuple({fields.with_values(name).name: None for name in listed(names)})


def _node(field: Field, wanted: Any, nesting: int) -> Node:
    if not isinstance(wanted, Mapping):
        return _any_of(field, _terms(field, wanted))
    if not wanted or not all(operator in _OPERATORS for operator in wanted):
        raise InputError(
            f"The condition on {field.name!r} has {list(wanted)!r:.80} for its operators."
            f" Use one or more of: {', '.join(_OPERATORS)}."
        )
    parts: list[Node] = []
    if bounds := {name: _term(field, wanted[name]) for name in _BOUNDS if name in wanted}:
        parts.append(_between(field, bounds))
    if "all" in wanted:
        each = [_any_of(field, [term]) for term in _terms(field, wanted["all"])]
        parts += each or [EVERYTHING]
    if "not" in wanted:
        if nesting == MAX_NESTING:
            raise LimitError(f"The condition on {field.name!r} nests over {MAX_NESTING} times.")
        parts.append(AllBut(_node(field, wanted["not"], nesting + 1)))
    if "exists" in wanted:
        if not isinstance(exists := native(wanted["exists"]), bool):
            raise InputError(f"'exists' on {field.name!r} takes True or False, not {exists!r:.80}.")
        anything = Within(field.key, ((b"", None),))
        parts.append(anything if exists else AllBut(anything))
    return parts[0] if len(parts) == 1 else Boolean(tuple(parts))


def _any_of(field: Field, terms: list[bytes]) -> Within:
    return Within(field.key, tuple([(term, term + _NEXT) for term in terms]))


def _between(field: Field, bounds: dict[str, bytes]) -> Within:
    edges = {name: term + _NEXT if name in ("gt", "lte") else term for name, term in bounds.items()}
    start = max(edges.get("gt", b""), edges.get("gte", b""))
    stop = min([edges[name] for name in ("lt", "lte") if name in edges], default=None)
    return Within(field.key, ((start, stop),))


def _terms(field: Field, wanted: object) -> list[bytes]:
    if len(values := listed(wanted)) > MAX_VALUES:
        raise LimitError(
            f"The condition on {field.name!r} has {len(values):,} values;"
            f" the limit is {MAX_VALUES:,}."
        )
    return sorted({_term(field, value) for value in values})


def _term(field: Field, value: object) -> bytes:
    if is_absent(value):
        raise InputError(
            f"The condition on {field.name!r} has {value!r} for a value."
            " To find the documents that have none, use {'exists': False}."
        )
    if field.kind is KINDS[int]:  # Whole numbers compare with any others.
        field = field._replace(kind=KINDS[float])
    return field.term(native(value)).encode()
