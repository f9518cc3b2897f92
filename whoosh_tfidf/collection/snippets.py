"""Cuts passages out of the stored texts."""

import re
from collections.abc import Sequence

from whoosh_tfidf.collection.offsets import record_for
from whoosh_tfidf.collection.page import Snippet
from whoosh_tfidf.collection.passages import WINDOW, best_passages
from whoosh_tfidf.collection.snapshot import Snapshot
from whoosh_tfidf.reranking.chains import Keyword

_WORDS = 34
_LEAD = _WORDS - WINDOW  # Words before the first match, at most.
_LONGEST = 1_200  # Bytes, however much lies between the words.
_SENTENCE_START = re.compile(rb"(?s).*(?:\n|[.!?] (?![a-z])|\xe3\x80\x82)")
_SPACES = re.compile(r"\s+")


def snippets_of(
    snapshot: Snapshot, docnums: Sequence[int], marks: Sequence[Sequence[Keyword]] = ()
) -> list[Snippet]:
    """Each document's best passage, or its opening if the text holds none of the marks."""
    texts = [snapshot.texts[docnum] for docnum in docnums]
    offsets = [snapshot.offsets[docnum] for docnum in docnums]
    sizes = [len(o) // record_for(len(t)).size for t, o in zip(texts, offsets, strict=True)]
    return list(map(_cut, texts, offsets, sizes, best_passages(marks, docnums, sizes)))


def _cut(
    text: memoryview, offsets: memoryview, size: int, passage: tuple[int, list[int]]
) -> Snippet:
    record = record_for(len(text))
    read, width = record.unpack_from, record.size
    anchor, positions = passage
    first = max(0, min(anchor - _LEAD, size - _WORDS))
    anchor_at = read(offsets, anchor * width)[0] if size else 0
    start = max(read(offsets, first * width)[0] if first else 0, anchor_at - _LONGEST // 2)
    opening = ""
    if start:
        if sentence := _SENTENCE_START.match(text, start, anchor_at):
            start = sentence.end()
        else:
            opening = "…"
    end, closing = len(text), ""
    if first + _WORDS < size:
        end, closing = sum(read(offsets, (first + _WORDS - 1) * width)), "…"
    if end > start + _LONGEST:
        end, closing = start + _LONGEST, "…"

    shown, done = opening, start
    matches: list[tuple[int, int]] = []
    for position in positions:
        left, length = read(offsets, position * width)
        if (right := left + length) <= done or right > end:
            continue
        if left > done:
            shown += _SPACES.sub(" ", str(text[done:left], "utf-8", "ignore"))
            shown = shown.lstrip()
        # Neighbours with nothing between them, as in Chinese, make one match.
        opened = matches.pop()[0] if matches and left <= done else len(shown)
        shown += str(text[max(left, done) : right], "utf-8", "ignore")
        matches.append((opened, len(shown)))
        done = right
    shown += _SPACES.sub(" ", str(text[done:end], "utf-8", "ignore"))
    return Snippet.of(shown.strip() + closing, matches)
