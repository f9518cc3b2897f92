"""Numbers, dates and yes or no, as people type them. What could mean two things is refused."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any

from whoosh_tfidf.sources.errors import SourceError

_YES = "1 true t yes y on x ✓ ja j wahr tak prawda oui vrai sí si sì sim verdadero да 是"
_NO = "0 false f no n off nein falsch nie fałsz non faux não nee falso нет 否"
_ANSWERS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)

_AS_ASCII = str.maketrans("０１２３４５６７８９．，－／：−", "0123456789.,-/:-")
_CURRENCY = re.compile(r"^([-+(]?) ?[$£¥€₹₽] ?| ?(?:[$£¥€₹₽]|zł)(?=\)?$)")
_ACCOUNTANTS_MINUS = re.compile(r"^\((.*)\)$|^(.*)-$")
_NUMBER = r"""
    (?P<sign>[-+]?)
    (?P<whole> \d* | [1-9]\d{0,2} (?P<gap>[GROUP\ '’]) (?:\d{2,3}(?P=gap))* \d{3} )
    (?: [POINT] (?P<rest>\d*) )? (?(gap) | (?P<power> e[-+]?\d{1,3} )? )
    """
_NUMBERS = {
    point: re.compile(_NUMBER.replace("POINT", point).replace("GROUP", group), re.VERBOSE)
    for point, group in (".,", ",.")
}
# `fromisoformat` alone would also take 10.30 for 10:00, and any 13 digits for a time.
_ISO = re.compile(
    r"""\d{4} -? \d\d -? \d\d
    (?: [t\ ] \d\d (?: :?\d\d (?: :?\d\d (?:[.,]\d+)? )? )? (?: z | [-+]\d\d (?::?\d\d)? )? )?""",
    re.VERBOSE,
)
_CLOCK = re.compile(
    r"""(?: t | ,?\ ) (?P<hour>\d\d?) (?P<rest> :\d\d (?::\d\d(?:[.,]\d+)?)? )
    \ ? (?P<half>[ap]m)? \ ? (?: (?P<utc>z|utc|gmt) | (?P<offset>[-+]\d\d:?\d\d) )? $""",
    re.VERBOSE,
)
_DAY = re.compile(
    r"(\w+?)(?:st|nd|rd|th)?GAP(\w+?)(?:st|nd|rd|th)?GAP(\d+)[.日]?".replace(
        "GAP", r"(?: de | of |[-./, 年月]+)"
    )
)
_CENTURY_TURN = 69  # As in POSIX: a year of two digits is one from 1969 to 2068.


class Ambiguous(ValueError):
    """A value that a locale would settle."""


class Notation:
    """With no `locale`, any country's. Months may also be named in `language`, or in English."""

    def __init__(self, locale: str | None = None, language: str = "en") -> None:
        self._locale, self._language = locale, language
        self._points, self._order = _conventions(locale) if locale else (".,", "")

    def read(self, text: str, kind: type) -> Any:
        """A ValueError's message goes on from the value: "is not a number"."""
        if kind in (int, float) and text.isdecimal() and len(text) < 20:  # By far the commonest.
            return kind(text)
        readers: dict[type, tuple[Callable[[str], Iterator[Any]], str]] = {
            int: (self._whole_numbers, "a whole number"),
            float: (self._floats, "a number"),
            bool: (_answers, "yes or no"),
            date: (self._dates, "a date such as 2026-12-31, with no time of day"),
            datetime: (self._moments, "a time such as 2026-12-31 23:59"),
        }
        reader, description = readers[kind]
        readings = set(reader(" ".join(text.translate(_AS_ASCII).lower().split())))
        if len(readings) > 1:
            raise Ambiguous(f"could be {' or '.join(sorted(map(str, readings)))}")
        if not readings:
            where = f" in the locale {self._locale}" if self._locale and kind is not bool else ""
            raise ValueError(f"is not {description}{where}")
        return readings.pop()

    def _numbers(self, text: str) -> Iterator[Decimal]:
        text = _CURRENCY.sub(r"\1", text)
        text = _ACCOUNTANTS_MINUS.sub(r"-\1\2", text)
        for point in self._points:
            if (found := _NUMBERS[point].fullmatch(text)) and (found["whole"] or found["rest"]):
                sign, whole, gap, rest, power = found.groups("")
                yield Decimal(f"{sign}{whole.replace(gap, '')}.{rest}{power}")

    def _floats(self, text: str) -> Iterator[float]:
        return (float(number) for number in self._numbers(text) if number.adjusted() < 308)

    def _whole_numbers(self, text: str) -> Iterator[int]:
        return (int(number) for number in self._numbers(text) if number == number.to_integral())

    def _dates(self, text: str) -> Iterator[date]:
        return (moment.date() for moment in self._moments(text) if moment.time() == time())

    def _moments(self, text: str) -> Iterator[datetime]:
        if _ISO.fullmatch(text):
            with suppress(ValueError):
                yield datetime.fromisoformat(text.upper())
            return
        clock = _CLOCK.search(text)
        for year, month, day in self._days(text[: clock.start()] if clock else text):
            with suppress(ValueError):
                yield datetime.combine(date(year, month, day), _time(clock) if clock else time())

    def _days(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each year, month and day that the text could name."""
        if not (found := _DAY.fullmatch(text)):
            return
        parts = found.groups()
        if len(parts[0]) == 4 and parts[0].isdecimal():
            orders = ["ymd"]
        elif not parts[0].isdecimal() or not parts[1].isdecimal():
            orders = ["dmy" if parts[0].isdecimal() else "mdy"]
        elif self._order:
            orders = [self._order]
        else:  # No country puts the month first between dots.
            orders = ["dmy"] if "." in text else ["dmy", "mdy"]
        for order in orders:
            year, month, day = (parts[order.index(letter)] for letter in "ymd")
            if not month.isdecimal():
                month = self._months.get(month, "")
            if month and day.isdecimal() and len(day + month) <= 4 and len(year) in (2, 4):
                yield self._year(year), int(month), int(day)

    def _year(self, digits: str) -> int:
        year = int(digits)
        if len(digits) == 4:
            return year
        if not self._locale:
            raise Ambiguous("has no year of four digits")
        return year + (1900 if year >= _CENTURY_TURN else 2000)

    @cached_property
    def _months(self) -> dict[str, str]:
        from babel import localedata
        from babel.dates import get_month_names

        return {"sept": "9"} | {
            name.lower().rstrip("."): str(number)
            for locale in ("en", self._language, (self._locale or "").replace("-", "_"))
            if localedata.exists(locale)
            for width in ("abbreviated", "wide")
            for context in ("format", "stand-alone")
            for number, name in get_month_names(width, context, locale).items()
        }


def _conventions(name: str) -> tuple[str, str]:
    """A locale's decimal mark, and its order of year, month and day."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        raise SourceError(f"No locale {name!r}. Some are en_US, en_GB, de and de_CH.") from None
    pattern = locale.date_formats["short"].pattern.lower()
    point = "," if locale.number_symbols["latn"]["decimal"] == "," else "."
    return point, "".join(sorted("ymd", key=pattern.index))


def _answers(text: str) -> Iterator[bool]:
    if text in _ANSWERS:
        yield _ANSWERS[text]


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "pm" else 0)
    zone = "Z" if clock["utc"] else clock["offset"] or ""
    return time.fromisoformat(f"{hour:02}{clock['rest']}{zone}")
