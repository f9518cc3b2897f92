"""All that the command prints. Text from documents and file names cannot steer the terminal."""

import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TextIO
from unicodedata import east_asian_width

# C0, C1, line separators, bidi controls, and the surrogates that stand for a name's raw bytes.
_UNSAFE = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_IN_TEXT = re.compile(rf"[\x00-\x1f{_UNSAFE}]")
_UNSAFE_IN_JSON = re.compile(f"[{_UNSAFE}]")

BOLD, DIM, RED, MARK = "1", "2", "1;31", "1;33"

# Text, or text and its style.
Piece = str | tuple[str, str]


def set_up() -> None:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def drop_unwritten() -> None:
    """Python would try a closed pipe or a full disk again at exit, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def safe(text: str) -> str:
    """One line, with each control character spelled out."""
    return _UNSAFE_IN_TEXT.sub(lambda c: " " if c[0] in "\t\n\r" else ascii(c[0])[1:-1], text)


def say(*pieces: Piece) -> None:
    _write(sys.stdout, pieces)


def note(*pieces: Piece) -> None:
    """A remark that is no part of the data."""
    with suppress(OSError):
        _write(sys.stderr, pieces)


def error(message: str) -> None:
    note(("Error: ", RED), message)


def say_json(value: Any) -> None:
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    indent = 2 if sys.stdout.isatty() else None
    text = json.dumps(value, ensure_ascii=not is_utf8, indent=indent, default=str)
    print(_UNSAFE_IN_JSON.sub(lambda c: f"\\u{ord(c[0]):04x}", text))


def say_table(rows: Iterable[Sequence[str]], align: str, header: Sequence[str] = ()) -> None:
    """`align` has < or > for each column."""
    table = [[safe(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(width, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        gaps = (" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        cells = (
            c + g if side == "<" else g + c for c, g, side in zip(row, gaps, align, strict=True)
        )
        say(("  ".join(cells).rstrip(), BOLD if header and not number else ""))


def width(text: str) -> int:
    return len(text) + sum(east_asian_width(character) in "WF" for character in text)


def counted(count: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{count:,} {noun if count == 1 else plural}"


@contextmanager
def progress(label: str, total: int | None, unit: str) -> Iterator[Callable[[int], object]]:
    """A function that advances a bar. The bar shows on a terminal, once the work proves slow."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, leave=False, delay=0.3) as bar:
        yield bar.update


def _write(stream: TextIO, pieces: Iterable[Piece]) -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and _knows_colours()
    pairs = ((piece, "") if isinstance(piece, str) else piece for piece in pieces)
    parts = (
        f"\x1b[{style}m{safe(text)}\x1b[0m" if style and coloured else safe(text)
        for text, style in pairs
    )
    print("".join(parts), file=stream)


def _knows_colours() -> bool:
    # Windows' old console sets neither variable, and shows the codes as they are.
    default = "dumb" if os.name == "nt" and "WT_SESSION" not in os.environ else ""
    return os.environ.get("TERM", default) != "dumb"
