"""The `--field` option of `index`: new fields, in the same commit as the run's documents."""

import argparse
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from whoosh_tfidf.backends.protocol import Snapshot
from whoosh_tfidf.errors import InputError, UnknownDocumentError
from whoosh_tfidf.query.fields import TYPE_NAMED, Declaration, Text
from whoosh_tfidf.sources.declared import Declared
from whoosh_tfidf.sources.errors import BadRecord, Place, SourceError, Unreadable
from whoosh_tfidf.sources.listing import STDIN, shown
from whoosh_tfidf.sources.notation import Notation
from whoosh_tfidf.sources.options import ReadOptions
from whoosh_tfidf.sources.reading import Document
from whoosh_tfidf.sources.update import Outcome, Update, ids_in

_TYPES: dict[str, Declaration] = {**TYPE_NAMED, "text": Text()}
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

    def others(self, outcome: Outcome, options: ReadOptions, skip_bad: bool) -> Iterator[Document]:
        """The documents to add again, once the run has read all its own."""
        if not self._new:
            return
        done = self._read.union(outcome.deleted)
        files = {
            Path(root, relative): file
            for root, source in outcome.manifest["sources"].items()
            for relative, file in source["files"].items()
        }
        paths = {id: path for path, file in files.items() for id in ids_in([file]) - done}
        read_again = self._read_again(paths.keys(), outcome.manifest, options.language)
        notation_of = cache(partial(Notation, language=options.language))
        for document in self._before.documents():
            if (id := str(document["id"])) in done:
                continue
            if id in read_again:
                document = read_again.pop(id)
            elif id in paths:  # What a program added has its types already.
                file = files[paths[id]]
                document, reasons = self._typed(
                    document, notation_of(file["options"].get("locale"))
                )
                if reasons and not skip_bad:
                    raise SourceError(reasons[0])
                if id in file["ids"]:  # The record of a kept one is listed already.
                    place = Place(shown(paths[id]), file["ids"][id])
                    outcome.skipped.extend(BadRecord(place, reason) for reason in reasons)
            self._unseen -= document.keys()
            yield document
        if self._unseen:  # A field cannot be taken back, so a misspelt one must not get in.
            raise InputError(
                f"No document has a value for {min(self._unseen)!r}, so nothing was changed."
                " Give --field the name of a column."
            )

    def _read_again(
        self, ids: Set[str], manifest: dict[str, Any], language: str
    ) -> dict[str, Document]:
        """Those that their files still give, since only a file has values as they were typed."""
        sources = [
            root
            for root, source in manifest["sources"].items()
            if Path(root) != STDIN
            and Path(root).exists()
            and not ids.isdisjoint(ids_in(source["files"].values()))
        ]

        def read(fields: dict[str, Declaration]) -> Iterator[Document]:
            own = ReadOptions(language, fields=fields)
            update = Update(sources, manifest["index"], manifest, own, skip_bad=True, present=())
            return (document for document in update.documents() if document["id"] in ids)

        same = set()
        for document in read(self._before.fields.declared):
            with suppress(UnknownDocumentError):  # A program deleted it.
                if document == self._before.document(document["id"]):
                    same.add(document["id"])
        return {
            document["id"]: document for document in read(self.fields) if document["id"] in same
        }

    def _typed(self, document: Document, notation: Notation) -> tuple[Document, list[str]]:
        """From its stored values. One that its new field cannot hold is left out, with a reason."""
        cure = "Name its source in this run too, with its --locale."
        reasons = []
        for name, kind in self._new.items():
            try:
                document = Declared({name: kind}, notation, cure).typed(document, document)
            except Unreadable as fault:
                reasons.append(f"The document {document['id']!r} is in the index, and {fault}")
                document = {key: value for key, value in document.items() if key != name}
        return document, reasons
