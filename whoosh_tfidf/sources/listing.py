"""Folders and files, as the user names them, to the files that are to be read."""

import os
import stat
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from whoosh_tfidf.sources.errors import Cause, SourceError
from whoosh_tfidf.sources.options import FORMATS, ReadOptions, format_of
from whoosh_tfidf.sources.source import Source, is_clutter, real

StrPath = str | os.PathLike[str]
STDIN = Path("-")

# FAT, the coarsest common file system, keeps times to two seconds.
_CLOCK_TICK_NS = 2_000_000_000


class Part(NamedTuple):
    """A path that the user named, with the source that it is, or lies in."""

    source: Source
    path: Path


@dataclass(frozen=True)
class SourceFile:
    """One file to read. `relative` is its path in its source, and is "" if it is the source."""

    source: Source
    relative: str
    size: int = 0
    # Differs after any edit. None if the file changed so lately that the next edit might not show.
    signature: str | None = None

    @cached_property
    def path(self) -> Path:
        return self.source.path / self.relative

    @property
    def id(self) -> str:
        if self.path == STDIN:
            return "stdin"
        return _encodable("/".join(filter(None, [self.source.path.name, self.relative])))

    @property
    def category(self) -> str | None:
        folder, slash, _ = self.relative.partition("/")
        return _encodable(folder) if slash else None


@dataclass
class Listing:
    files: list[SourceFile] = field(default_factory=list)
    left_out: dict[Path, Cause] = field(default_factory=dict)


def _encodable(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def shown(path: Path) -> str:
    """The path as a message gives it: from the working directory, if it lies below that."""
    if path == STDIN:
        return "<stdin>"
    here = Path.cwd()
    return _encodable(str(path.relative_to(here) if here in path.parents else path))


def locate(name: StrPath) -> Path:
    """A source's key. A last part that is a link keeps its name, as its target may be switched."""
    if os.fspath(name) == "-":
        return STDIN
    if not os.fspath(name):
        raise SourceError("A source's name is empty. Give a folder, a file or '-'.")
    path = Path(name).absolute()
    return real(path) if path.name == ".." else real(path.parent) / path.name


def by_owner(
    paths: Sequence[Path],
    exclude: Sequence[str],
    follow_links: bool | None,
    earlier: Mapping[Path, Source],
) -> list[Part]:
    """Each path that no other one covers, and its source with this run's settings added.

    The widest folder owns a file, so that the file has one id however it is reached.
    """

    def as_asked(source: Source) -> Source:
        return source if follow_links is None else replace(source, follow_links=follow_links)

    for path in paths:
        _stat(path)
    # A link and its target are one source, under the name that it had first.
    spellings = {real(path): path for path in reversed([*earlier, *paths]) if path != STDIN}
    named = {
        path: as_asked(earlier.get(path, Source(path))).excluding(exclude)
        for path in (_respell(path, spellings) for path in paths)
    }
    others = {path: source for path, source in earlier.items() if path not in named}
    owners = {}
    for path, source in named.items():
        if outermost(path, named) is None:
            owner = outermost(path, others)
            if owner:
                others[owner.path] = as_asked(owner).adopting(source)
            owners[path] = (owner or source).path
    sources = named | others
    return [Part(sources[owner], path) for path, owner in owners.items()]


def _respell(path: Path, spellings: dict[Path, Path]) -> Path:
    target = real(path)
    top = next((up for up in reversed((target, *target.parents)) if up in spellings), None)
    return path if path == STDIN or top is None else spellings[top] / target.relative_to(top)


def outermost(path: Path, sources: Mapping[Path, Source]) -> Source | None:
    above = (sources[up] for up in reversed(path.parents) if up in sources)
    return next((source for source in above if source.covers(path)), None)


def list_files(part: Part, options: ReadOptions, index: Path | None = None) -> Listing:
    """The files at or below a part, in order of name. None of them is opened."""
    source, path = part
    status = _stat(path)
    if status is None:
        return Listing([SourceFile(source, "")])
    if real(path) == index:
        raise SourceError(f"{shown(path)} is the index itself. Give the index its own folder.")
    if "/" in source.exclude or (path != source.path and not source.covers(path)):
        return Listing(left_out={path: Cause.EXCLUDED})
    if stat.S_ISDIR(status.st_mode):
        return _walk(source, path, index)
    if not stat.S_ISREG(status.st_mode):
        raise SourceError(f"{shown(path)} is not a regular file. Pipe it in, and give '-'.")
    if format_of(path.name) or options.format:
        return Listing([_file(source, path, status)])
    raise SourceError(
        f"{shown(path)} is not of a known type. Export it as one of {', '.join(FORMATS)}; "
        "if it is one of these, give --format."
    )


def _walk(source: Source, top: Path, index: Path | None) -> Listing:
    listing = Listing()
    unlinked = replace(source, path=source.real_path)
    # A link to one of these would lead in a circle, or out to everything around the source.
    visited = {index, unlinked.path, *unlinked.path.parents}
    folders = [top]
    while folders:
        folder = folders.pop()
        below = []
        try:
            for path in sorted(folder.iterdir()):
                if is_clutter(path.name):
                    continue
                # Unlike Path.is_file, it raises no error for a file that is excluded below.
                if not format_of(path.name) and os.path.isfile(path):  # noqa: PTH113
                    continue
                if cause := source.why_left_out(path):
                    listing.left_out[path] = cause
                    continue
                if path.is_symlink():
                    if not path.exists():
                        listing.left_out[path] = Cause.BROKEN_LINK
                        continue
                    if unlinked.covers(real(path)) or index in real(path).parents:
                        continue
                status = path.stat()
                if stat.S_ISDIR(status.st_mode) and real(path) not in visited:
                    visited.add(real(path))
                    below.append(path)
                elif stat.S_ISREG(status.st_mode):
                    listing.files.append(_file(source, path, status))
        except OSError as error:
            raise _cannot_read(Path(error.filename or folder), error) from None
        folders.extend(reversed(below))
    return listing


def _file(source: Source, path: Path, status: os.stat_result) -> SourceFile:
    # The change time cannot be set back, so it shows an edit that keeps the size and the mtime.
    marks = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
    settled = time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) > _CLOCK_TICK_NS
    relative = "/".join(path.relative_to(source.path).parts)
    return SourceFile(source, relative, status.st_size, str(marks) if settled else None)


def _stat(path: Path) -> os.stat_result | None:
    try:
        return None if path == STDIN else path.stat()
    except FileNotFoundError:
        raise SourceError(
            f"{shown(path)} does not exist. Check the path; to drop its documents, use --forget."
        ) from None
    except OSError as error:
        raise _cannot_read(path, error) from None


def _cannot_read(path: Path, error: OSError) -> SourceError:
    return SourceError(f"Cannot read {shown(path)}: {error.strerror}. Fix that, or --exclude it.")
