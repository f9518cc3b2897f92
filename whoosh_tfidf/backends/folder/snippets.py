"""Cuts passages out of the stored texts."""

import re
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from whoosh_tfidf.backends.folder.offsets import record_for
from whoosh_tfidf.backends.folder.passages import WINDOW, best_passages
from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.backends.page import Snippet
from whoosh_tfidf.stages.chains import Keyword

_WORDS = 36
_LEAD = _WORDS - WINDOW  # Words before the first match, at most.
_LONGEST = 1_200  # Bytes, however much lies between the words.
_ELLIPSIS = "…".encode()
# Up to the last start of a line or a sentence. The three bytes are a Chinese full stop.
_TO_SENTENCE_START = re.compile(rb"(?s).*(?:\n|[.!?] (?![a-z])|\xe3\x80\x82)")


def snippets_of(
    snapshot: Snapshot, docnums: Sequence[int], marks: Sequence[Sequence[Keyword]] = ()
) -> list[Snippet]:
    """Each document's best passage, or its opening if the text holds none of the marks."""
    texts = [snapshot.texts[docnum] for docnum in docnums]
    offsets = [snapshot.offsets[docnum] for docnum in docnums]
    numbers = np.array(docnums, np.int64)
    sizes = snapshot.word_counts[numbers]
    return list(map(_cut, texts, offsets, sizes.tolist(), best_passages(marks, numbers, sizes)))


def _cut(
    text: memoryview, offsets: memoryview, size: int, passage: tuple[int, list[int]]
) -> Snippet:
    record = record_for(len(text))
    read, width = record.unpack_from, record.size
    anchor, positions = passage
    first = max(0, min(anchor - _LEAD, size - _WORDS))
    anchor_at = read(offsets, anchor * width)[0] if size else 0
    start = max(read(offsets, first * width)[0] if first else 0, anchor_at - _LONGEST // 2)
    end = sum(read(offsets, (first + _WORDS - 1) * width)) if first + _WORDS < size else len(text)
    end = min(end, start + _LONGEST)
    opening = b""
    if start:
        # The longest end of a sentence has three bytes, which may lie just before the start.
        if sentence := _TO_SENTENCE_START.match(text, max(0, start - 3), anchor_at + 1):
            start = min(sentence.end(), anchor_at)
        else:
            opening = _ELLIPSIS

    # Plain and matched pieces take turns.
    window = text[start:end].tobytes().replace(b"\0", b" ")
    pieces: list[bytes] = []
    done = 0
    for position in positions:
        left, length = read(offsets, position * width)
        left -= start
        if done < (right := left + length) <= len(window):
            if pieces and left <= done:  # Neighbours that touch, as in Chinese, make one match.
                pieces[-1] += window[done:right]
            else:
                pieces += window[done:left], window[left:right]
            done = right
    rest = window[done:]
    if end < len(text):
        sentence = _TO_SENTENCE_START.match(rest, max(0, len(rest) - len(window) // 3))
        rest = rest[: sentence.end()] if sentence else rest + _ELLIPSIS
    pieces.append(rest)

    # NUL is no space, so the seams outlast the tidying of spaces.
    tidy = " ".join((opening + b"\0".join(pieces)).decode(errors="ignore").split()).split("\0")
    seams = accumulate(map(len, tidy))
    return Snippet.of("".join(tidy), list(zip(seams, seams, strict=False)))
