"""What to upsert and delete so that an index matches today's sources."""

import hashlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from whoosh_tfidf.sources.errors import BadRecord, Cause, DuplicateId, Place
from whoosh_tfidf.sources.listing import STDIN, SourceFile, StrPath, list_files, locate, shown
from whoosh_tfidf.sources.manifest import FileEntry, SourceEntry, digest_of_file, dump
from whoosh_tfidf.sources.options import ReadOptions, format_of
from whoosh_tfidf.sources.reading import Document, Record, read_file
from whoosh_tfidf.sources.scope import FileKey, Scope
from whoosh_tfidf.sources.source import real

_Entries = dict[FileKey, FileEntry]
# Raise it when the same bytes come to give other documents, so that every file is read again.
_READERS_REVISION = 2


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
    # The files and folders that are not for the index, by cause.
    left_out: dict[Cause, list[str]]


class Update:
    """One run over some sources. Sources of earlier runs that it does not name stay as they are.

    `index` is the index's folder, which need not exist yet. `exclude` has glob patterns that are
    added to those of earlier runs. `forget` has sources of earlier runs whose documents are to go.
    `present` has the ids in the index: one that no source put there is never replaced, and one
    that is missing is read again. Settings that are not given are those of the source's last run.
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
        follow_links: bool | None = None,
        forget: Iterable[StrPath] = (),
        skip_bad: bool = False,
        present: Container[str] | None = None,
    ) -> None:
        self._index = real(index)
        self._options = options or ReadOptions()
        self._skip_bad = skip_bad
        named, forgotten = [locate(name) for name in sources], [locate(name) for name in forget]
        scope = self._scope = Scope(manifest, self._index, named, forgotten, exclude, follow_links)
        self._before = scope.before
        self._known = ids_in([*scope.before.values(), *scope.others.values()])
        self._present = self._known if present is None else present
        self.files: list[SourceFile] = []
        self._left_out: dict[Path, Cause] = {}
        for part in scope.parts:
            merged = self._options.over(scope.options.get(part.source.path, {}))
            listing = list_files(part, merged, self._index)
            scope.refuse_if_vanished(part, listing)
            self.files += listing.files
            self._left_out |= listing.left_out
            if part.path == part.source.path:
                scope.options[part.path] = _lasting(merged, part.path)
        self._forgets_stdin = STDIN in forgotten
        self._skipped: list[BadRecord] = []
        self._outcome: Outcome | None = None

    def documents(
        self, progress: Callable[[SourceFile], object] = lambda file: None
    ) -> Iterator[Document]:
        """The documents to upsert. `progress` is called as each of `files` is done with."""
        self._skipped = []
        after = dict(self._scope.others)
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
        added = updated = 0
        for file, entry in changed:
            key = _key(file)
            after[key] = entry
            for document, place in self._read(file, entry):
                id = document["id"]
                if owners.get(id, key) != key or id in entry["ids"]:
                    raise self._duplicate(id, place, owners[id], after)
                is_present = id in self._present
                if is_present and id not in self._known:
                    raise DuplicateId(
                        f"The id {id!r} in {place} belongs to a document that a program added to "
                        "the index. Delete that with Collection.delete, change one of the ids, or "
                        "name another column with --id-column."
                    )
                owners[id] = key
                entry["ids"][id] = place.line
                added += not is_present
                updated += is_present
                yield document
            progress(file)

        for file, entry in changed:
            if file.path == STDIN:
                entry["ids"] = piped | entry["ids"]
            elif old := self._before.get(file.path):
                self._check_export(file, entry, _without(old["ids"] | old["kept"], owners))
                entry["kept"] = _possibly_skipped(old, entry) if entry["skipped"] else {}
        for key, entry in after.items():
            after[key] = {**entry, "kept": _without(entry["kept"], owners)}
        ours = [after[_key(file)] for file in self.files]
        self._outcome = Outcome(
            manifest=self._manifest(after),
            deleted=sorted(
                id for id in self._known - ids_in(after.values()) if id in self._present
            ),
            added=added,
            updated=updated,
            unchanged=sum(len(entry["ids"]) for entry in ours) - added - updated,
            kept=sum(len(entry["kept"]) for entry in ours),
            files_read=len(changed),
            skipped=self._skipped,
            left_out=self._all_left_out(after),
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
        if old and not all(id in self._present for id in old["ids"]):
            old = None
        if old and file.signature and old["signature"] == file.signature:
            return old, True
        # Site builders and checkouts write every file anew, mostly with the same bytes.
        digest = digest_of_file(file.path)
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
        return self._options.over(old["options"] if old else self._scope.options[file.source.path])

    def _read(self, file: SourceFile, entry: FileEntry) -> Iterator[Record]:
        for result in read_file(file, self._options_for(file)):
            if isinstance(result, Record):
                yield result
            elif isinstance(result, Cause):
                entry["left_out"] = result.name
            else:
                self._skip_in(entry, result)

    def _check_export(self, file: SourceFile, entry: FileEntry, lost: dict[str, int]) -> None:
        """A failed export leaves a header or `[]`, and that must not empty the index."""
        if lost and not (entry["ids"] or entry["skipped"] or "left_out" in entry):
            cure = "delete the file" if file.relative else "drop it with --forget"
            reason = f"it had documents and now has none. Export it again, or {cure}."
            self._skip_in(entry, BadRecord(Place(shown(file.path)), reason))

    def _skip_in(self, entry: FileEntry, bad: BadRecord) -> None:
        self._skip(bad)
        if bad.row is None:
            entry["digest"] = None
        row = None if bad.row is None else _digest(bad.row)
        entry["skipped"].append([bad.place.line, bad.reason, row])

    def _skip(self, bad: BadRecord) -> None:
        if not self._skip_bad:
            raise bad
        self._skipped.append(bad)

    def _duplicate(self, id: str, place: Place, owner: FileKey, after: _Entries) -> DuplicateId:
        first = Place(shown(Path(*owner)), after[owner]["ids"].get(id, 0) if owner in after else 0)
        cure = "Change one of the ids, or name another column with --id-column."
        if not first.line and not place.line:
            cure = "Rename one of the sources, or index a folder that holds both."
        if owner in self._scope.others:
            cure += (
                f" The first is from an earlier run: if the id has moved, name {shown(owner[0])} "
                "in this run too, or drop that source with --forget."
            )
        return DuplicateId(f"The id {id!r} is in both {first} and {place}. {cure}")

    def _all_left_out(self, after: _Entries) -> dict[Cause, list[str]]:
        pages = ((file.path, after[_key(file)].get("left_out")) for file in self.files)
        causes = self._left_out | {path: Cause[name] for path, name in pages if name}
        left_out: dict[Cause, list[str]] = {}
        for path, cause in causes.items():
            left_out.setdefault(cause, []).append(shown(path))
        return left_out

    def _manifest(self, after: _Entries) -> dict[str, Any]:
        sources = {
            path: SourceEntry(
                exclude=list(source.exclude),
                follow_links=source.follow_links,
                options=self._scope.options[path],
                files={},
            )
            for path, source in self._scope.sources.items()
        }
        for (root, relative), entry in after.items():
            sources[root]["files"][relative] = entry
        return dump(sources, self._index)


def _key(file: SourceFile) -> FileKey:
    return file.source.path, file.relative


def _possibly_skipped(old: FileEntry, new: FileEntry) -> dict[str, int]:
    """The old ids whose absence from the file does not show that they are gone."""
    rows = {row for *_, row in new["skipped"]}
    # A row that was already bad cannot be what became of a row that was good.
    is_newly_bad = None in rows or rows - {row for *_, row in old["skipped"]}
    return old["kept"] | old["ids"] if is_newly_bad else old["kept"]


def ids_in(entries: Iterable[FileEntry]) -> set[str]:
    return {id for entry in entries for ids in (entry["ids"], entry["kept"]) for id in ids}


def _without(ids: dict[str, int], taken: dict[str, Any]) -> dict[str, int]:
    return {id: line for id, line in ids.items() if id not in taken}


def _lasting(options: ReadOptions, path: Path) -> dict[str, Any]:
    """What later runs inherit. The next pipe may well be written in another way."""
    if path == STDIN:
        options = replace(options, format=None, encoding=None, locale=None)
    return options.as_record()


def _settings(file: SourceFile, options: ReadOptions) -> str:
    """Stands for all but the file's bytes that goes into its documents."""
    given = {name: value for name, value in vars(options).items() if value}
    if format_of(file.path.name):
        given.pop("format", None)
    return _digest(repr((_READERS_REVISION, file.id, file.relative, given)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]
