"""A list of hits, as people read it."""

import shutil
import sys
from collections.abc import Iterator, Sequence

from whoosh_tfidf.backends.page import Hit, Snippet, as_json
from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.terminal import BOLD, DIM, MARK, Piece

_WIDEST = 100


def say_hits(
    hits: Sequence[Hit], first_rank: int = 1, fields: Sequence[str] = (), scored: bool = True
) -> None:
    digits = len(str(first_rank + len(hits) - 1))
    indent = " " * (digits + 2)
    for rank, hit in enumerate(hits, first_rank):
        terminal.say(f"{rank:{digits}}. ", (hit.title or hit.id, BOLD))
        facts = [hit.id] if hit.title else []
        facts += [f"[{name}]" for name in hit.categories]
        held = [name for name in dict.fromkeys(fields) if name in hit.fields]
        facts += [f"{name}: {shown(hit.fields[name])}" for name in held]
        facts += [f"score {hit.score:.4g}"] if scored else []
        if facts:
            terminal.say(indent, ("  ".join(facts), DIM))
        for start, end in _lines(hit.snippet, len(indent)):
            terminal.say(indent, *_marked(hit.snippet, start, end))
        terminal.say()


def shown(value: object) -> str:
    """A field's value, as `--where` takes it."""
    if isinstance(plain := as_json(value), list):
        return ", ".join(map(shown, plain))
    if isinstance(plain, bool):
        return "yes" if plain else "no"
    return "none" if plain is None else str(plain)


def _lines(text: str, indent: int) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends. Only a terminal gets more than one."""
    columns = min(shutil.get_terminal_size().columns, _WIDEST)
    room = max(columns - indent, 20) if sys.stdout.isatty() else sys.maxsize
    start = used = 0
    for at, character in enumerate(text):
        if (used := used + terminal.width(character)) > room:
            space = text.rfind(" ", start + 1, at + 1)
            is_cut = space < max(at - 20, 0)
            yield start, at if is_cut else space
            start = at if is_cut else space + 1
            used = terminal.width(text[start : at + 1])
    if start < len(text):
        yield start, len(text)


def _marked(snippet: Snippet, start: int, end: int) -> Iterator[Piece]:
    for left, right in snippet.matches:
        left, right = max(left, start), min(right, end)
        if left < right:
            yield snippet[start:left]
            yield snippet[left:right], MARK
            start = right
    yield snippet[start:end]
