"""Sources that come back under another name."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from whoosh_tfidf.sources.listing import STDIN
from whoosh_tfidf.sources.manifest import SourceEntry, digest_of_file
from whoosh_tfidf.sources.source import without_name


def follow_renames(
    recorded: dict[Path, SourceEntry], named: Sequence[Path]
) -> dict[Path, SourceEntry]:
    """A source that is gone has become any new one that holds half of its files, unchanged."""
    new = [path for path in dict.fromkeys(named) if path not in recorded and path != STDIN]
    # For each path within a source that is gone, and each digest there, the sources that had it.
    lost: dict[str, dict[str | None, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for root, entry in recorded.items():
        if new and not os.path.lexists(root):
            for relative, file in entry["files"].items():
                if file["digest"]:
                    lost[relative][file["digest"]].append(root)
    sources = dict(recorded)
    for path in new if lost else ():
        shared = Counter(
            root
            for relative in _files_in(path)
            if relative in lost
            for root in lost[relative][digest_of_file(path / relative)]
            if root in sources
        )
        for root, count in shared.most_common(1):
            if 2 * count >= len(sources[root]["files"]):
                entry = sources.pop(root)
                sources[path] = {**entry, "exclude": without_name(entry["exclude"], root)}
    return sources


def _files_in(path: Path) -> Iterator[str]:
    if path.is_file():
        yield ""
    yield from (file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
