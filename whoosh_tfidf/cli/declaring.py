"""The `--field` option of `index`: new fields, in the same commit as the run's documents."""

import argparse
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from whoosh_tfidf.backends.protocol import Snapshot
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.query.fields import Declaration, Text
from whoosh_tfidf.query.values import KINDS
from whoosh_tfidf.sources.declared import Declared
from whoosh_tfidf.sources.errors import SourceError, Unreadable
from whoosh_tfidf.sources.notation import Notation
from whoosh_tfidf.sources.reading import Document
from whoosh_tfidf.sources.update import Outcome, ids_in

_TYPES: dict[str, Declaration] = {kind.__name__: kind for kind in KINDS} | {"text": Text()}
TYPES = f"{', '.join(_TYPES)} or text:WEIGHT"


def declaration(given: str) -> tuple[str, Declaration]:
    name, _, kind = given.rpartition(":")
    if name and kind.lower() in _TYPES:
        return name, _TYPES[kind.lower()]
    with suppress(ValueError):
        if name.lower().endswith(":text"):
            return name.rpartition(":")[0], Text(float(kind))
    raise argparse.ArgumentTypeError(f"{given!r} is not NAME:TYPE. The types are {TYPES}")


def spelled(kind: Declaration) -> str:
    """As `--field` takes it."""
    return f"text:{kind.weight:g}" if isinstance(kind, Text) else kind.__name__


class Declaring:
    """A new field empties the index, so the documents that the run leaves alone are added again."""

    def __init__(self, before: Snapshot, asked: list[tuple[str, Declaration]]) -> None:
        self._before, fields = before, before.fields
        for name, kind in asked:
            fields = fields.extended({name: kind})
        self.fields = fields.declared
        self._new = {n: kind for n, kind in self.fields.items() if n not in before.fields.declared}
        self._unseen = set(self._new)
        self._read: set[str] = set()

    def begin(self, batch: Any) -> None:
        if self.fields != self._before.fields.declared:
            batch.declare(self.fields, [])

    def note(self, document: Document) -> None:
        """One that the run has read."""
        if self._new:
            self._read.add(document["id"])
            self._unseen -= document.keys()

    def others(self, outcome: Outcome) -> Iterator[Document]:
        """The documents to add again, once the run has read all its own."""
        if not self._new:
            return
        done = self._read.union(outcome.deleted)
        files = (
            f for entry in outcome.manifest["sources"].values() for f in entry["files"].values()
        )
        from_files = ids_in(files)  # What a program added has its types already.
        cure = "Name its source in this run too, with its --locale."
        declared = Declared(self._new, Notation(), cure)
        for document in self._before.documents():
            if (id := str(document["id"])) not in done:
                try:
                    typed = declared.typed(document, document) if id in from_files else document
                except Unreadable as fault:
                    raise SourceError(f"The document {id!r} is in the index, and {fault}") from None
                self._unseen -= typed.keys()
                yield typed
        if self._unseen:  # A field cannot be taken back, so a misspelt one must not get in.
            raise InputError(
                f"No document has a value for {min(self._unseen)!r}, so nothing was changed."
                " Give --field the name of a column."
            )
