# cython: infer_types=True
"""Chooses the best passage of a text from the places of its matches, and cuts it out."""

import html
from typing import Any

import cython
import numpy as np

WINDOW = 24  # Words from the first match of a passage to its last.
SHORT_TEXT = 0xFFFF  # Bytes. A word's record has two bytes for its start, or four in a longer text.

_WINDOW = cython.declare(cython.int, WINDOW)
_WORDS = cython.declare(cython.int, 36)
_LONGEST = cython.declare(cython.int, 1_200)  # Bytes, however much lies between the words.
_POSITION = cython.declare(cython.longlong, 0xFFFFFFFF)
_SPACE = cython.declare(cython.uchar, 32)


def best_passages(
    places: cython.const[cython.longlong][::1],
    owners: cython.const[cython.longlong][::1],
    weights: cython.const[cython.double][::1],
    sizes: cython.const[cython.longlong][::1],
) -> list[tuple[int, list[int]]]:
    """For each row, a text of `sizes` words: where its best window starts, and the matches near it.

    `owners` gives the mark that each place is a match of, and `weights` what each mark is worth.
    """
    for at in range(len(places)):
        if at >= len(owners) or not 0 <= owners[at] < len(weights):
            raise ValueError("Each place needs a mark.")
    counts: cython.longlong[::1] = np.zeros(len(weights), np.int64)
    passages = []
    stop: cython.Py_ssize_t = 0
    row: cython.longlong
    for row in range(len(sizes)):
        while stop < len(places) and places[stop] < row << 32:
            stop += 1
        start = stop
        while stop < len(places) and places[stop] < (row << 32) + sizes[row]:
            stop += 1
        best = _best_window(places, owners, weights, counts, start, stop)
        first, last = max(start, best - _WINDOW), min(stop, best + 4 * _WINDOW)
        near = [places[at] & _POSITION for at in range(first, last)]
        passages.append((places[best] & _POSITION if start < stop else 0, near))
    return passages


@cython.cfunc
@cython.exceptval(check=False)
def _best_window(
    places: cython.const[cython.longlong][::1],
    owners: cython.const[cython.longlong][::1],
    weights: cython.const[cython.double][::1],
    counts: cython.longlong[::1],
    start: cython.Py_ssize_t,
    stop: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """A window starts at each match. Each mark in it counts once, and a little for repeats."""
    best, end = start, start
    best_score: cython.double = -1
    for at in range(start, stop):
        while end < stop and places[end] < places[at] + _WINDOW:
            counts[owners[end]] += 1
            end += 1
        score: cython.double = 0
        for mark in range(len(weights)):
            if counts[mark] > 0:
                score += weights[mark] * (0.95 + 0.05 * min(counts[mark], 3))
        if at + 1 < stop and owners[at + 1] == owners[at] + 1 and places[at + 1] <= places[at] + 2:
            score += 0.25 * weights[owners[at]]  # The query's next word follows.
        if score > best_score:
            best, best_score = at, score
        counts[owners[at]] -= 1
    return best


def cut(
    text: cython.const[cython.uchar][::1],
    offsets: cython.const[cython.uchar][::1],
    anchor: cython.Py_ssize_t,
    matches: list[int],
) -> tuple[str, list[tuple[int, int]]]:
    """The passage around the word at `anchor`, and the start and end of each match in it.

    `offsets` has a record for each word of the UTF-8 text: its start, and its size in one byte.
    """
    width: cython.int = 3 if len(text) <= SHORT_TEXT else 5
    size = len(offsets) // width
    first = max(0, min(anchor - (_WORDS - _WINDOW), size - _WORDS))
    anchor_at = min(_start(offsets, width, anchor), len(text))
    start = max(_start(offsets, width, first) if first else 0, anchor_at - _LONGEST // 2)
    end = _end(offsets, width, first + _WORDS - 1) if first + _WORDS < size else len(text)
    end = min(end, start + _LONGEST, len(text))
    opening = closing = ""
    if start:
        # The longest end of a sentence has three bytes, which may lie just before the start.
        sentence = _last_sentence(text, max(0, start - 3), min(anchor_at + 1, len(text)))
        if sentence:
            start = min(sentence, anchor_at)
        else:
            opening = "…"
    start = min(start, end)

    edges: list[int] = []  # Where the matches start and end, in turn.
    done = start
    for position in matches:
        left, right = _start(offsets, width, position), _end(offsets, width, position)
        if done < right <= end:
            if edges and left <= done:  # Neighbours that touch, as in Chinese, make one match.
                edges[len(edges) - 1] = right
            else:
                edges += max(left, start), right
            done = right
    if end < len(text):
        sentence = _last_sentence(text, max(done, end - (end - start) // 3), end)
        if sentence:
            end = sentence
        else:
            closing = "…"
    return _tidied(opening, text, [start, *edges, end], closing)


def marked_html(text: str, matches: list[tuple[int, int]]) -> str:
    """The text escaped, with each match in a <mark>."""
    pieces: list[str] = []
    done = 0
    for start, end in matches:
        pieces += _escaped(text[done:start]), "<mark>", _escaped(text[start:end]), "</mark>"
        done = end
    return "".join(pieces) + _escaped(text[done:])


@cython.cfunc
def _escaped(text: str) -> str:
    for character in text:
        if character in "&<>\"'":
            return html.escape(text)
    return text


@cython.cfunc
def _tidied(opening: str, text: cython.const[cython.uchar][::1], edges: list[int], end: str) -> Any:
    """The text between the outer edges, with single spaces; and where the inner edges now lie."""
    # NUL is no space, so as a seam it outlasts the tidying of spaces.
    seamed = bytearray(edges[len(edges) - 1] - edges[0] + len(edges) - 2)
    copied: cython.uchar[::1] = seamed
    filled: cython.Py_ssize_t = 0
    for number in range(len(edges) - 1):
        start: cython.Py_ssize_t = edges[number]
        stop: cython.Py_ssize_t = edges[number + 1]
        for at in range(start, stop):
            copied[filled + at - start] = text[at] if text[at] else _SPACE
        filled += stop - start + 1
    whole: str = opening + seamed.decode("utf-8", "ignore") + end
    if "  " in whole or not whole.replace("\0", "").isprintable():  # Other spaces do not print.
        whole = " ".join(whole.split())
    whole = whole.strip(" ")
    pieces = whole.split("\0")
    matches = []
    filled = 0
    for number in range(1, len(pieces), 2):
        left = filled + len(pieces[number - 1])
        filled = left + len(pieces[number])
        matches.append((left, filled))
    return "".join(pieces), matches


@cython.cfunc
@cython.exceptval(check=False)
def _last_sentence(
    text: cython.const[cython.uchar][::1], start: cython.Py_ssize_t, stop: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Where the last line or sentence starts whose break lies in a stretch; 0 if none does."""
    for at in range(stop - 1, start - 1, -1):
        if text[at] == ord("\n"):
            return at + 1
        is_stop = text[at] == ord(".") or text[at] == ord("!") or text[at] == ord("?")
        if is_stop and at + 1 < stop and text[at + 1] == _SPACE:
            if at + 2 == stop or not ord("a") <= text[at + 2] <= ord("z"):
                return at + 2
        elif at + 2 < stop and text[at] == 0xE3 and text[at + 1] == 0x80 and text[at + 2] == 0x82:
            return at + 3  # A Chinese full stop.
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def _start(
    offsets: cython.const[cython.uchar][::1], width: cython.int, word: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    start: cython.Py_ssize_t = 0
    if 0 <= word < len(offsets) // width:
        for byte in range(width - 2, -1, -1):
            start = start << 8 | offsets[word * width + byte]
    return start


@cython.cfunc
@cython.exceptval(check=False)
def _end(
    offsets: cython.const[cython.uchar][::1], width: cython.int, word: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    if not 0 <= word < len(offsets) // width:
        return 0
    return _start(offsets, width, word) + offsets[(word + 1) * width - 1]
