"""Users' values as terms, which sort as the values do."""

import re
import struct
from ast import literal_eval
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime, time, timedelta
from numbers import Complex, Integral, Number, Real
from typing import Any, NamedTuple
from uuid import UUID

from whoosh_tfidf.errors import DocumentError, LimitError

MAX_NAME = 4_096  # Characters in an id, a category or a `str` value.

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_SEVERAL = (list, tuple, set, frozenset)
_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_SIGN, _ALL_BITS, _NO_REST = 1 << 63, (1 << 64) - 1, 1 << 15


class Kind(NamedTuple):
    """A type of value. Its `term` raises TypeError or ValueError for a value of another."""

    term: Callable[[Any], str]
    value: Callable[[str], Any]
    description: str


def is_absent(value: object) -> bool:
    """None, and what tables have in its place: NaN, NaT and NA."""
    if isinstance(value, float):
        return value != value
    if value is None or isinstance(value, str | int):
        return value is None
    kind = type(value).__name__
    return kind in ("NAType", "NaTType") or (
        kind in ("float32", "float16", "datetime64", "Decimal") and value != value
    )


def native(value: Any) -> Any:
    """Python's own form of a numpy value or array, or of a pandas timestamp."""
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    if not hasattr(value, "tolist"):
        return value
    is_time = getattr(getattr(value, "dtype", None), "char", None) == "M"  # Only numpy's has one.
    return (value.astype("datetime64[us]") if is_time else value).tolist()


def items_of(value: object) -> list[Any]:
    """The values that a document's field holds: none, one or several."""
    if is_absent(value):
        return []
    value = native(value)
    if not isinstance(value, _SEVERAL):
        return [value]
    return [native(item) for item in value if not is_absent(item)]


def listed(given: object) -> list[Any]:
    """An argument that is one thing, or any iterable of them."""
    if isinstance(given, str):
        return [given]
    given = native(given)
    if isinstance(given, Iterable) and not isinstance(given, bytes | Mapping):
        return list(map(native, given))
    return [given]


def encodable(text: str) -> str:
    """The text with a replacement mark for each lone surrogate, which UTF-8 cannot hold."""
    return text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text)


def id_of(value: object) -> str:
    return _name("An id", value)


def id_term(id: str) -> str:
    """What an id is indexed as. Different ids never share one."""
    return id if encodable(id) == id and not id.startswith("\0") else f"\0{id!a}"


def id_in(term: str) -> str:
    return literal_eval(term[1:]) if term.startswith("\0") else term


def categories_of(value: object) -> list[str]:
    """The names in one category or several. A blank one is none."""
    return [name for name in dict.fromkeys(map(_category, items_of(value))) if name.strip()]


def _category(value: object) -> str:
    if isinstance(value, float) and value.is_integer():  # From a table's column with gaps.
        value = int(value)
    return encodable(_name("A category", value))


def _name(what: str, value: object) -> str:
    if not isinstance(value, str):
        if not isinstance(value, Integral | UUID) or isinstance(value, bool):
            raise DocumentError(
                f"{what} must be a string, a whole number or a UUID, not {type(value).__name__}."
            )
        value = str(value)
    if len(value) > MAX_NAME:
        raise LimitError(f"{what} has {len(value):,} characters; the limit is {MAX_NAME:,}.")
    return str.__str__(value)  # The plain value of a subclass, such as an enum's.


def _string_term(value: object) -> str:
    if not isinstance(value, str | UUID):
        raise TypeError
    # Any string keeps its order in this form. A term cannot be empty, but a value can.
    return "=" + _name("A value", value).encode(errors="surrogatepass").decode("latin-1")


def _string(term: str) -> str:
    return term[1:].encode("latin-1").decode(errors="surrogatepass")


def _number_term(value: Any) -> str:
    """The nearest float, and what a whole number differs from it by. So both compare exactly."""
    if type(value) is not int and type(value) is not float:
        is_real = isinstance(value, Real if isinstance(value, Complex) else Number)  # A Decimal.
        if not is_real or isinstance(value, bool):
            raise TypeError
        value = int(value) if abs(value) <= _ALL_BITS and value == int(value) else float(value)
    if isinstance(value, int) and abs(value) > _ALL_BITS:
        raise ValueError
    nearest = value + 0.0  # It also makes 0.0 of -0.0.
    bits = int.from_bytes(struct.pack(">d", nearest))
    rest = value - int(nearest) if isinstance(value, int) else 0
    return f"{bits ^ (_ALL_BITS if bits & _SIGN else _SIGN):016x}{rest + _NO_REST:04x}"


def _number(term: str) -> Any:
    bits, rest = int(term[:16], 16), int(term[16:], 16) - _NO_REST
    (nearest,) = struct.unpack(">d", (bits ^ (_SIGN if bits & _SIGN else _ALL_BITS)).to_bytes(8))
    return int(nearest) + rest if rest else nearest


def _whole_term(value: Any) -> str:
    term = _number_term(value)
    # 3.0 will do: a table makes floats of whole numbers that have gaps.
    if value % 1 or abs(value) > _ALL_BITS:
        raise ValueError
    return term


def _bool_term(value: object) -> str:
    if not isinstance(value, bool):
        raise TypeError
    return "1" if value else "0"


def _date_term(value: object) -> str:
    if isinstance(value, datetime) and value.timetz() == time():  # A table's way to hold a date.
        value = value.date()
    if not isinstance(value, date) or isinstance(value, datetime):
        raise TypeError
    return value.isoformat()


def _moment_term(value: Any) -> str:
    if not isinstance(value, datetime):
        value = datetime.combine(value, time())
    value = value.replace(tzinfo=UTC) if value.utcoffset() is None else value.astimezone(UTC)
    return _number_term((value - _EPOCH) // _MICROSECOND)


def _moment(term: str) -> datetime:
    return _EPOCH + int(_number(term)) * _MICROSECOND


KINDS: dict[type, Kind] = {
    str: Kind(_string_term, _string, f"strings (to {MAX_NAME:,} characters)"),
    int: Kind(_whole_term, lambda term: int(_number(term)), "whole numbers of up to 64 bits"),
    float: Kind(_number_term, _number, "floats, and whole numbers of up to 64 bits"),
    bool: Kind(_bool_term, "1".__eq__, "True or False"),
    date: Kind(_date_term, date.fromisoformat, "dates"),
    datetime: Kind(_moment_term, _moment, "datetimes"),
}
IDS = Kind(lambda value: id_term(id_of(value)), id_in, "ids")
CATEGORIES = Kind(_category, str, "names")
