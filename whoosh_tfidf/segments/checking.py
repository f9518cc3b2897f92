"""Verifies an index's checksums, and its cache files against a fresh decode of its segments."""

from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from whoosh.index import FileIndex

from whoosh_tfidf.segments.cache_format import has_other_layout
from whoosh_tfidf.segments.commits import Commit, latest_commit
from whoosh_tfidf.segments.contents import read_latest
from whoosh_tfidf.segments.decoding import decode_field
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.labels import read_labels
from whoosh_tfidf.segments.segment import Segment, labels_key, postings_key
from whoosh_tfidf.segments.watching import Watch

State = Literal["sound", "missing", "outdated", "damaged", "different"]


@dataclass(frozen=True)
class Finding:
    """The state in which one cache file was found.

    A damaged file fails its checksum or belongs to other content, so no search would use it. A
    different one passes both tests, and yet disagrees with the index.
    """

    file: str
    content: str
    state: State
    rebuilt: bool = False


def check_files(ix: FileIndex) -> dict[str, bool]:
    """Raise FormatError for damage. For each segment, whether it has a checksum to vouch for it."""

    def read(watch: Watch) -> Commit:
        commit = Commit(ix, watch)
        commit.contents.read_manifest(ix.storage)
        return commit

    found = {}
    for segment in read_latest(ix.storage, ix.indexname, read).segments:
        found[segment.name] = segment.verify()
        if not found[segment.name]:  # Stored documents are compressed, with zlib's own checksum.
            with segment.verified():
                deque(segment.reader.all_stored_fields(), maxlen=0)
    return found


def check_caches(ix: FileIndex, label_fields: Container[str] = ()) -> list[Finding]:
    """A finding for each cache of the latest commit. Whoosh's own files are only read.

    Any field may serve as labels, so only `label_fields` can have theirs reported as missing.
    """
    findings = []
    for segment in latest_commit(ix).segments:
        if segment.cache.folder is not None:
            with segment.verified():
                findings += [_check(segment, *new) for new in _fresh_arrays(segment, label_fields)]
    return findings


def _fresh_arrays(
    segment: Segment, label_fields: Container[str]
) -> Iterator[tuple[str, FieldArrays]]:
    def is_cached(key: str) -> bool:
        path = segment.cache.path(key)
        return path is not None and path.exists()

    reader = segment.reader
    indexed = set(reader.indexed_field_names())
    for name in sorted(indexed.union(reader.schema.names())):
        if name not in reader.schema:
            continue
        decode = partial(decode_field, reader, name)
        if name in indexed or is_cached(postings_key(name)):
            yield postings_key(name), decode()
        key = labels_key(reader.schema, name)
        if is_cached(key) or (name in label_fields and name in indexed):
            yield key, read_labels(reader, name, decode)


def _check(segment: Segment, key: str, fresh: FieldArrays) -> Finding:
    path = segment.cache.path(key)
    assert path is not None

    def state() -> State:
        if not path.exists():
            return "missing"
        if (cached := segment.cache.read(key)) is None:
            return "outdated" if has_other_layout(path) else "damaged"
        return "sound" if _agree(cached, fresh) else "different"

    found = state()
    if found != "sound" and segment.writable:
        segment.cache.write(key, fresh)
    return Finding(path.name, key, found, rebuilt=found != "sound" and state() == "sound")


def _agree(cached: FieldArrays, fresh: FieldArrays) -> bool:
    ours, theirs = cached.as_dict(), fresh.as_dict()
    # Boosts are rounded quotients, and one value stands for all where they are equal.
    boosts = ours.pop("boosts"), theirs.pop("boosts")
    return (
        all(np.array_equal(ours[name], theirs[name]) for name in theirs)
        and len(boosts[0]) in (1, len(fresh.docnums))
        and np.allclose(*boosts, rtol=1e-6, atol=0)
    )
