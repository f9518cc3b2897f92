"""Checks for the settings that users pass, with errors that name the cause."""

import math
from numbers import Integral, Real

from whoosh_tfidf.errors import InputError


def check_number(name: str, value: object, low: float, high: float = math.inf) -> None:
    number = isinstance(value, Real) and not isinstance(value, bool)
    if not (number and math.isfinite(value) and low <= value <= high):  # type: ignore[arg-type, operator]
        span = f"from {low} to {high}" if high < math.inf else f"of at least {low}"
        raise InputError(f"{name} must be a number {span}, not {value!r}.")


def check_count(name: str, value: object, low: int = 1) -> None:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < low:
        raise InputError(f"{name} must be a whole number of at least {low}, not {value!r}.")


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")
