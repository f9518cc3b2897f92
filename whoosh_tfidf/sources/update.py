"""What to upsert and delete so that an index matches today's sources."""

import hashlib
import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from whoosh_tfidf.sources.errors import BadRecord, DuplicateId, Place, SourceError
from whoosh_tfidf.sources.listing import (
    STDIN,
    Source,
    SourceFile,
    StrPath,
    by_owner,
    list_files,
    locate,
    shown,
)
from whoosh_tfidf.sources.manifest import FileEntry, SourceEntry, dump, load
from whoosh_tfidf.sources.options import ReadOptions, format_of
from whoosh_tfidf.sources.reading import Document, read_file

_Entries = dict[tuple[Path, str], FileEntry]


@dataclass(frozen=True)
class Outcome:
    """The end of a run. The counts are of documents in the sources that it named."""

    manifest: dict[str, Any]
    deleted: list[str]
    added: int
    updated: int
    unchanged: int
    # Old documents that stay because a skipped record may be their new form.
    kept: int
    files_read: int
    # Also those that an earlier run skipped in a file that has not changed since.
    skipped: list[BadRecord]


class Update:
    """One run over some sources. Sources of earlier runs that it does not name stay as they are.

    `index` is the index's folder, which need not exist yet. `exclude` has glob patterns for
    names or paths in folders. `forget` has sources of earlier runs whose documents are to go.
    `present` has the ids in the index: one that no source put there is never replaced.
    Options and patterns that are not given are those of the source's last run.
    `skip_bad` lists bad records in the outcome, where otherwise the first one raises.
    """

    def __init__(
        self,
        sources: Iterable[StrPath],
        index: StrPath,
        manifest: dict[str, Any] | None = None,
        options: ReadOptions | None = None,
        *,
        exclude: Sequence[str] = (),
        forget: Iterable[StrPath] = (),
        skip_bad: bool = False,
        present: Container[str] = (),
    ) -> None:
        self._index = Path(os.path.realpath(index))
        self._options = options or ReadOptions()
        self._skip_bad = skip_bad
        self._present = present
        named, forgotten = [locate(name) for name in sources], [locate(name) for name in forget]
        recorded = load(manifest, self._index, named + forgotten)
        for path in forgotten:
            if path not in recorded:
                known = ", ".join(map(shown, recorded)) or "none"
                raise SourceError(f"{shown(path)} is not a source of this index. It has: {known}.")
        earlier = {
            path: Source(path, tuple(entry["exclude"]))
            for path, entry in recorded.items()
            if path not in forgotten
        }
        parts = by_owner(named, exclude, list(earlier.values()))
        self._defaults = {path: recorded[path]["options"] for path in earlier}
        self.files: list[SourceFile] = []
        for source, part in parts:
            merged = self._options.over(self._defaults.get(source.path, {}))
            self.files += list_files(source, part, merged, self._index)
            if part == source.path:
                self._defaults[part] = _lasting(merged, part)

        # A folder takes over the earlier sources within it.
        folders = [(source, part) for source, part in parts if part.is_dir()]
        self._sources = {
            path: source
            for path, source in earlier.items()
            if not any(path.is_relative_to(part) and owner.covers(path) for owner, part in folders)
        } | {source.path: source for source, part in parts if source.path == part}

        # The files that this run answers for go to `_before`; `_after` starts with the others.
        self._before: dict[Path, FileEntry] = {}
        self._after: _Entries = {}
        scope = {(source.path, part) for source, part in parts}
        for root, entry in recorded.items():
            is_whole = root in forgotten or root not in self._sources or (root, root) in scope
            for relative, file in entry["files"].items():
                path = root / relative
                if is_whole or any((root, up) in scope for up in (path, *path.parents)):
                    self._before[path] = {**file, "options": {}} if root in forgotten else file
                else:
                    self._after[root, relative] = file
        self._forgets_stdin = STDIN in forgotten
        self._skipped: list[BadRecord] = []
        self._outcome: Outcome | None = None

    def documents(
        self, progress: Callable[[SourceFile], object] = lambda file: None
    ) -> Iterator[Document]:
        """The documents to upsert. `progress` is called as each of `files` is done with."""
        self._skipped = []
        after = dict(self._after)
        changed = []
        for file in self.files:
            entry, is_unchanged = self._compare(file)
            if is_unchanged:
                after[_key(file)] = entry
                for line, reason, _ in entry["skipped"]:
                    self._skip(BadRecord(Place(shown(file.path), line), reason))
                progress(file)
            else:
                changed.append((file, entry))

        # Ids of changed files are free until they are read again, so an id can change files.
        owners = {id: key for key, entry in after.items() for id in entry["ids"]}
        # A pipe is a batch, not the whole of a source: what it sent before stays its own.
        piped = (
            {} if self._forgets_stdin or STDIN not in self._before else self._before[STDIN]["ids"]
        )
        owners |= dict.fromkeys(piped, (STDIN, ""))
        known = _ids([*self._before.values(), *self._after.values()])
        added = updated = 0
        for file, entry in changed:
            key = _key(file)
            after[key] = entry
            for document, place in self._read(file, entry):
                id = document["id"]
                if owners.get(id, key) != key or id in entry["ids"]:
                    raise self._duplicate(id, place, owners[id], after)
                if id not in known and id in self._present:
                    raise DuplicateId(
                        f"The id {id!r} in {place} belongs to a document that a program added to "
                        "the index. Delete that with Collection.delete, change one of the ids, or "
                        "name another column with --id-column."
                    )
                owners[id] = key
                entry["ids"][id] = place.line
                added += id not in known
                updated += id in known
                yield document
            progress(file)

        for file, entry in changed:
            if file.path == STDIN:
                entry["ids"] = piped | entry["ids"]
            elif entry["skipped"] and file.path in self._before:
                entry["kept"] = _possibly_skipped(self._before[file.path], entry)
        for key, entry in after.items():
            after[key] = {**entry, "kept": _without(entry["kept"], owners)}
        ours = [after[_key(file)] for file in self.files]
        self._outcome = Outcome(
            manifest=self._manifest(after),
            deleted=sorted(known - _ids(after.values())),
            added=added,
            updated=updated,
            unchanged=sum(len(entry["ids"]) for entry in ours) - added - updated,
            kept=sum(len(entry["kept"]) for entry in ours),
            files_read=len(changed),
            skipped=self._skipped,
        )

    def outcome(self) -> Outcome:
        if self._outcome is None:
            raise RuntimeError("Take all of documents() before asking for the outcome.")
        return self._outcome

    def _compare(self, file: SourceFile) -> tuple[FileEntry, bool]:
        """The file's entry, which is blank if it has to be read, and whether it is unchanged."""
        old = self._before.get(file.path)
        options = self._options_for(file)
        settings = _settings(file, options)
        if old and (old["settings"] != settings or not old["digest"]):
            old = None
        if old and file.signature and old["signature"] == file.signature:
            return old, True
        # Site builders and checkouts write every file anew, mostly with the same bytes.
        digest = _digest_of_file(file.path)
        if old and old["digest"] == digest:
            return {**old, "signature": file.signature}, True
        blank = FileEntry(
            signature=file.signature,
            digest=digest,
            options=_lasting(options, file.path),
            settings=settings,
            ids={},
            kept={},
            skipped=[],
        )
        return blank, False

    def _options_for(self, file: SourceFile) -> ReadOptions:
        # A file that was named alone may have options that its folder does not.
        old = self._before.get(file.path)
        return self._options.over(old["options"] if old else self._defaults[file.source.path])

    def _read(self, file: SourceFile, entry: FileEntry) -> Iterator[tuple[Document, Place]]:
        for result in read_file(file, self._options_for(file)):
            if not isinstance(result, BadRecord):
                yield result
                continue
            self._skip(result)
            if result.row is None:
                entry["digest"] = None
            row = None if result.row is None else _digest(result.row)
            entry["skipped"].append([result.place.line, result.reason, row])

    def _skip(self, bad: BadRecord) -> None:
        if not self._skip_bad:
            raise bad
        self._skipped.append(bad)

    def _duplicate(
        self, id: str, place: Place, owner: tuple[Path, str], after: _Entries
    ) -> DuplicateId:
        first = Place(shown(Path(*owner)), after[owner]["ids"].get(id, 0) if owner in after else 0)
        cure = "Change one of the ids, or name another column with --id-column."
        if not first.line and not place.line:
            cure = "Rename one of the sources, or index a folder that holds both."
        if owner in self._after:
            cure += (
                f" The first is from an earlier run: if the id has moved, name {shown(owner[0])} "
                "in this run too, or drop that source with --forget."
            )
        return DuplicateId(f"The id {id!r} is in both {first} and {place}. {cure}")

    def _manifest(self, after: _Entries) -> dict[str, Any]:
        sources = {
            path: SourceEntry(exclude=list(source.exclude), options=self._defaults[path], files={})
            for path, source in self._sources.items()
        }
        for (root, relative), entry in after.items():
            sources[root]["files"][relative] = entry
        return dump(sources, self._index)


def _key(file: SourceFile) -> tuple[Path, str]:
    return file.source.path, file.relative


def _possibly_skipped(old: FileEntry, new: FileEntry) -> dict[str, int]:
    """The old ids whose absence from the file does not show that they are gone."""
    rows = {row for *_, row in new["skipped"]}
    # A row that was already bad cannot be what became of a row that was good.
    is_newly_bad = None in rows or rows - {row for *_, row in old["skipped"]}
    return old["kept"] | old["ids"] if is_newly_bad else old["kept"]


def _ids(entries: Iterable[FileEntry]) -> set[str]:
    return {id for entry in entries for ids in (entry["ids"], entry["kept"]) for id in ids}


def _without(ids: dict[str, int], taken: dict[str, Any]) -> dict[str, int]:
    return {id: line for id, line in ids.items() if id not in taken}


def _lasting(options: ReadOptions, path: Path) -> dict[str, Any]:
    """What later runs inherit. The next pipe may well have another format and encoding."""
    return (replace(options, format=None, encoding=None) if path == STDIN else options).as_record()


def _settings(file: SourceFile, options: ReadOptions) -> str:
    """Stands for all but the file's bytes that goes into its documents."""
    given = {name: value for name, value in vars(options).items() if value}
    if format_of(file.path.name):
        given.pop("format", None)
    return _digest(repr((file.id, file.relative, given)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _digest_of_file(path: Path) -> str | None:
    if path == STDIN:
        return None
    try:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:32]
    except OSError:
        # Reading it will fail too, and report why.
        return None
