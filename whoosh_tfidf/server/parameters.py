"""A request's parameters, read strictly and within stated bounds."""

import re
from urllib.parse import unquote_to_bytes

from starlette.exceptions import HTTPException

from whoosh_tfidf.query.values import MAX_NAME

MAX_QUERY = 1_000  # Characters of `q`.
MAX_LIMIT = 100
MAX_OFFSET = 10_000
MAX_REPEATS = {"where": 100, "sort": 4, "facet": 16}

_LONGEST_CONDITION = MAX_NAME + 100
_BROKEN_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_NUMBER = re.compile(r"[0-9]{1,9}")


class BadParameter(HTTPException):
    def __init__(self, name: str, problem: str, status: int = 400) -> None:
        super().__init__(status, f"Parameter '{name}' {problem}.")
        self.name = name


class Parameters:
    """Only those that are asked for are checked, so a link may carry others, such as utm_source."""

    def __init__(self, query_string: bytes) -> None:
        self._given: dict[str, list[str]] = {}
        for pair in query_string.decode("latin-1").split("&"):
            name, _, value = pair.partition("=")
            self._given.setdefault(name, []).append(value)

    def text(self, name: str, longest: int = MAX_NAME) -> str:
        """Empty if it is absent."""
        value, *repeats = self._given.get(name, [""])
        if repeats:
            raise BadParameter(name, "must be given only once")
        return _decoded(name, value, longest)

    def texts(self, name: str) -> list[str]:
        """Of one that may be repeated. An empty one is absent, as when a form sends it."""
        if len(values := self._given.get(name, [])) > MAX_REPEATS[name]:
            raise BadParameter(name, f"may be given {MAX_REPEATS[name]} times at most")
        return [_decoded(name, value, _LONGEST_CONDITION) for value in values if value]

    def choice(self, name: str, *choices: str) -> str:
        """The first is the default."""
        if (text := self.text(name) or choices[0]) not in choices:
            raise BadParameter(name, f"must be {' or '.join(choices)}")
        return text

    def required(self, name: str) -> str:
        if not (text := self.text(name)):
            raise BadParameter(name, "is required")
        return text

    def query(self) -> str:
        return self.text("q", MAX_QUERY)

    def category(self) -> str | None:
        return self.text("category") or None

    def limit(self, default: int = 10) -> int:
        return self._number("limit", default, 1, MAX_LIMIT)

    def offset(self) -> int:
        return self._number("offset", 0, 0, MAX_OFFSET)

    def _number(self, name: str, default: int, low: int, high: int) -> int:
        text = self.text(name) or str(default)
        if not (_NUMBER.fullmatch(text) and low <= int(text) <= high):
            raise BadParameter(name, f"must be a whole number from {low} to {high}")
        return int(text)


def _decoded(name: str, value: str, longest: int) -> str:
    if _BROKEN_ESCAPE.search(value):
        raise BadParameter(name, "has a % that starts no escape; write it as %25")
    try:
        text = unquote_to_bytes(value.replace("+", " ").encode("latin-1")).decode()
    except UnicodeDecodeError:
        raise BadParameter(name, "must be percent-encoded UTF-8") from None
    if "\0" in text:
        raise BadParameter(name, "must not contain a NUL character")
    if len(text) > longest:
        raise BadParameter(name, f"has {len(text):,} characters; the limit is {longest:,}")
    return text
