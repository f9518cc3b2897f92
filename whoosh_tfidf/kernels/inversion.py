"""Tokens in order of document to postings in order of term. See `word_table` for a token."""

from typing import Any

import cython
import numpy as np

# The columns of a term's tally. Once counted, the last two become where its next ones go.
_LAST_TEXT = cython.declare(cython.int, 0)
_POSTINGS = cython.declare(cython.int, 1)
_POSITIONS = cython.declare(cython.int, 2)


def invert(tokens: Any, text_starts: Any, docnums: Any, order: Any) -> tuple[Any, Any, Any, Any]:
    """Each term's df, each posting's document and tf, and each occurrence's position.

    `order` has the numbers of all terms, from 1 up, in the order in which they are wanted.
    """
    tallies = np.zeros((len(order) + 1, 3), np.uint32)
    _count(tokens, text_starts, tallies.data)
    counts = tallies[order]
    tallies[order] = counts.cumsum(axis=0, dtype=np.uint32) - counts
    tallies[:, _LAST_TEXT] = 0
    dfs, occurrences = counts[:, _POSTINGS].astype(np.int64), counts[:, _POSITIONS].sum()
    made = [np.zeros(size, np.uint32) for size in (dfs.sum(), dfs.sum(), occurrences)]
    _deal(tokens, text_starts, docnums, tallies.data, *(column.data for column in made))
    return dfs, made[0], made[1], made[2]


def _count(
    tokens: cython.uint[::1], starts: cython.uint[::1], tallies: cython.uint[:, ::1]
) -> None:
    text: cython.Py_ssize_t
    at: cython.Py_ssize_t
    with cython.nogil:
        for text in range(1, len(starts)):
            for at in range(starts[text - 1], starts[text]):
                term: cython.uint = tokens[at] >> 1
                tallies[term, _POSITIONS] += 1
                tallies[term, _POSTINGS] += tallies[term, _LAST_TEXT] != text
                tallies[term, _LAST_TEXT] = text


def _deal(
    tokens: cython.uint[::1],
    starts: cython.uint[::1],
    text_docnums: cython.uint[::1],
    tallies: cython.uint[:, ::1],
    docnums: cython.uint[::1],
    tfs: cython.uint[::1],
    positions: cython.uint[::1],
) -> None:
    text: cython.Py_ssize_t
    at: cython.Py_ssize_t
    with cython.nogil:
        for text in range(1, len(starts)):
            position: cython.Py_ssize_t = -1
            for at in range(starts[text - 1], starts[text]):
                term: cython.uint = tokens[at] >> 1
                position += tokens[at] & 1
                if not term:
                    continue
                tallies[term, _POSTINGS] += tallies[term, _LAST_TEXT] != text
                tallies[term, _LAST_TEXT] = text
                posting: cython.Py_ssize_t = tallies[term, _POSTINGS] - 1
                docnums[posting] = text_docnums[text - 1]
                tfs[posting] += 1
                positions[tallies[term, _POSITIONS]] = position
                tallies[term, _POSITIONS] += 1
