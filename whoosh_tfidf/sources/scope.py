"""Which sources a run reads, and which files of earlier runs it answers for."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from whoosh_tfidf.sources.errors import Cause, SourceError
from whoosh_tfidf.sources.listing import Listing, Part, by_owner, outermost, shown
from whoosh_tfidf.sources.manifest import FileEntry, SourceEntry, load
from whoosh_tfidf.sources.renames import follow_renames
from whoosh_tfidf.sources.source import Source

# A source's path, and a file's path in it.
FileKey = tuple[Path, str]


class Scope:
    def __init__(
        self,
        manifest: Any,
        index: Path,
        named: Sequence[Path],
        forgotten: Sequence[Path],
        exclude: Sequence[str],
        follow_links: bool | None,
    ) -> None:
        recorded = load(manifest, index, [*named, *forgotten])
        for path in forgotten:
            if path not in recorded:
                known = ", ".join(map(shown, recorded)) or "none"
                raise SourceError(f"{shown(path)} is not a source of this index. It has: {known}.")
        dropped = {path: recorded.pop(path) for path in set(forgotten)}
        recorded = follow_renames(recorded, named)
        earlier = {path: _source(path, entry) for path, entry in recorded.items()}
        parts = by_owner(named, exclude, follow_links, earlier)

        # A folder takes over the earlier sources within it, and goes on leaving out what they did.
        self.sources = earlier | {source.path: source for source, _ in parts}
        owners = {path: source for source, path in parts}
        for path, inner in earlier.items():
            owner = owners.get(path) or outermost(path, owners)
            if owner and owner.path != path:
                self.sources[owner.path] = self.sources[owner.path].adopting(inner)
                del self.sources[path]
        self.parts = [Part(self.sources[source.path], path) for source, path in parts]
        # What each source was last read with.
        self.options = {path: entry["options"] for path, entry in recorded.items()}

        # The recorded files that this run answers for, and those that stay as they are.
        self.before: dict[Path, FileEntry] = {
            root / relative: {**file, "options": {}}
            for root, entry in dropped.items()
            for relative, file in entry["files"].items()
        }
        self.others: dict[FileKey, FileEntry] = {}
        # The files of `before` that gave documents, under the path of the part that holds them.
        self._filled: dict[Path, list[Path]] = {path: [] for path in owners}
        for root, entry in recorded.items():
            for relative, file in entry["files"].items():
                path = root / relative
                part = root if root in owners else _part_of(path, root, owners, self.sources)
                if part is None:
                    self.others[root, relative] = file
                    continue
                self.before[path] = file
                if file["ids"] or file["kept"]:
                    self._filled[part].append(path)

    def refuse_if_vanished(self, part: Part, listing: Listing) -> None:
        """A share that is not mounted looks like a folder whose files were all deleted."""
        listed = {file.path for file in listing.files}
        for path in set(self._filled[part.path]) - listed:
            step = next((up for up in (path, *path.parents) if up in listing.left_out), None)
            if step and listing.left_out[step] is Cause.BROKEN_LINK:
                raise SourceError(
                    f"{shown(step)} had documents and is now a link to nothing. "
                    "Mend the link, or delete it to drop them."
                )
            if not step and not listed and not os.path.lexists(path):
                is_whole = part.path == part.source.path
                cure = "use --forget" if is_whole else f"index {shown(part.source.path)}"
                raise SourceError(
                    f"{shown(part.path)} had documents and now has none. "
                    f"If it is a share, mount it; to drop them, {cure}."
                )


def _part_of(
    path: Path, root: Path, owners: dict[Path, Source], sources: dict[Path, Source]
) -> Path | None:
    """The named part that holds a file of the source `root`, or that took that source over."""
    named = (up for up in (path, *path.parents) if up in owners)
    return next((up for up in named if owners[up].path == root or root not in sources), None)


def _source(path: Path, entry: SourceEntry) -> Source:
    patterns = tuple(filter(None, entry["exclude"]))
    source = Source(path, patterns, entry.get("follow_links", False))
    # The first release recorded an absolute path as it was typed.
    return source.excluding(filter(os.path.isabs, patterns))
