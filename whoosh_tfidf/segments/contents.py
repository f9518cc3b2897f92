"""A commit's table of contents: Whoosh's own, followed by a line of our notes and a seal."""

import json
import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TypeVar

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.fields import Schema
from whoosh.filedb.filestore import RamStorage, Storage
from whoosh.index import TOC, EmptyIndexError

from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.segments.checksums import (
    damage_reported,
    is_sealed,
    loss_reported,
    sealed,
    unsealed,
)
from whoosh_tfidf.segments.mapped import map_file
from whoosh_tfidf.segments.watching import Watch

T = TypeVar("T")

_ATTEMPTS = 50  # A writer may remove a commit's files between our listing and our opening them.


@dataclass(frozen=True)
class Contents:
    indexname: str
    generation: int
    schema: Schema
    segments: list[SegmentInfo]
    lineage: str | None  # The same for successive commits, until Whoosh's own writer drops it.
    manifest: str | None  # The name of a file that is kept with the commit, and never searched.

    @property
    def name(self) -> str:
        return TOC._filename(self.indexname, self.generation)

    def encode(self) -> bytes:
        memory = RamStorage()
        TOC(self.schema, self.segments, self.generation).write(memory, self.indexname)
        notes = {"lineage": self.lineage or os.urandom(8).hex(), "manifest": self.manifest}
        return sealed(memory.files[self.name] + b"\n" + json.dumps(notes).encode())

    def read_manifest(self, storage: Storage) -> bytes | None:
        if self.manifest is None:
            return None
        return unsealed(bytes(map_file(storage, self.manifest)), self.manifest)


def manifest_name(indexname: str, generation: int) -> str:
    return f"_{indexname}_{generation}.manifest"


def draft_name(indexname: str, generation: int) -> str:
    return f"{TOC._filename(indexname, generation)}.tmp"


def read_latest(storage: Storage, indexname: str, read: Callable[[Watch], T]) -> T:
    """Read files of the latest commit without the lock, starting again if a writer removes them."""
    attempts = 0
    while True:
        watch, attempts = Watch(storage, indexname), attempts + 1
        try:
            with loss_reported():
                return read(watch)
        except (FormatError, EmptyIndexError):
            if attempts == _ATTEMPTS or watch.is_unchanged(storage):
                raise


def latest_contents(watch: Watch, schema: Schema | None = None) -> Contents:
    """With `schema` in place of its own, if one is given."""
    if not watch.tables:
        raise EmptyIndexError(f"There is no index {watch.indexname!r} in {watch.place}.")
    *older, latest = (_decode(watch, generation, schema) for generation in watch.tables)
    for other in older:
        if not _may_precede(other, latest):
            raise FormatError(
                f"{watch.place} mixes two indexes, {other.name} and {latest.name}, as after copying"
                " one over the other. Delete the one of these two files that you do not want."
            )
    return latest


def _may_precede(older: Contents, newer: Contents) -> bool:
    """A killed writer leaves the commit before its own, and rsync leaves many."""
    if older.lineage and newer.lineage:
        return older.lineage == newer.lineage
    shared = {s.segment_id() for s in older.segments} & {s.segment_id() for s in newer.segments}
    return bool(shared) or not older.segments or older.generation + 1 == newer.generation


def _decode(watch: Watch, generation: int, schema: Schema | None) -> Contents:
    name, data = TOC._filename(watch.indexname, generation), watch.tables[generation].data
    if is_sealed(data):
        notes = json.loads(unsealed(data, name).rpartition(b"\n")[2])
    else:
        notes = {"lineage": None, "manifest": _inherited_manifest(watch, generation)}
    memory = RamStorage()
    memory.files[name] = data
    with nullcontext() if is_sealed(data) else damage_reported(name):
        toc = TOC.read(memory, watch.indexname, generation, schema)
    return Contents(
        watch.indexname, generation, toc.schema, toc.segments, notes["lineage"], notes["manifest"]
    )


def _inherited_manifest(watch: Watch, generation: int) -> str | None:
    """Whoosh's writer drops our notes, but leaves the file. One beside its draft is uncommitted."""
    pattern = re.compile(rf"_{re.escape(watch.indexname)}_(\d+)\.manifest")
    written = [int(match[1]) for match in map(pattern.fullmatch, watch.names) if match]
    committed = [
        number
        for number in written
        if number <= generation and draft_name(watch.indexname, number) not in watch.names
    ]
    return manifest_name(watch.indexname, max(committed)) if committed else None
