"""Folders and files, as the user names them, to the files that are to be read."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from whoosh_tfidf.sources.errors import SourceError
from whoosh_tfidf.sources.options import FORMATS, ReadOptions, format_of

StrPath = str | os.PathLike[str]
STDIN = Path("-")

# Tools fill these with other people's files, or with copies of the pages beside them.
_GENERATED = {"node_modules", "__pycache__", "__MACOSX", "_sources", "_static"}
# FAT, the coarsest common file system, keeps times to two seconds.
_CLOCK_TICK_NS = 2_000_000_000


@dataclass(frozen=True)
class Source:
    """`path` is the source's key: absolute, whichever way the user spelled it."""

    path: Path
    exclude: tuple[str, ...] = ()

    def leaves_out(self, relative: PurePath) -> bool:
        name = relative.name
        # Office leaves a "~$" lock file beside each file that is open.
        if name.startswith((".", "~$")) or name in _GENERATED:
            return True
        spellings = (name, relative.as_posix(), f"{self.path.name}/{relative.as_posix()}")
        return any(
            fnmatchcase(spelling, pattern.rstrip("/"))
            for pattern in self.exclude
            for spelling in spellings
        )

    def covers(self, path: Path) -> bool:
        """Whether listing this folder reaches that file or folder."""
        if self.path not in path.parents:
            return False
        relative = path.relative_to(self.path)
        if any(self.leaves_out(step) for step in (relative, *relative.parents[:-1])):
            return False
        return format_of(path.name) is not None or path.is_dir()


@dataclass(frozen=True)
class SourceFile:
    """One file to read. `relative` is its path in its source, and is "" if it is the source."""

    source: Source
    relative: str
    size: int = 0
    # Differs after any edit. None if the file changed so lately that the next edit might not show.
    signature: str | None = None

    @property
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
    if path.name == "..":
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def by_owner(
    paths: Sequence[Path], exclude: Sequence[str], earlier: Sequence[Source] = ()
) -> list[tuple[Source, Path]]:
    """Each path that no other one covers, with the source that it is, or is a part of.

    The widest folder owns a file, so that the file has one id however it is reached.
    """
    for path in paths:
        _stat(path)
    # A link and its target are one source, under the name that it had first.
    known = [*(source.path for source in earlier), *paths]
    spellings = {Path(os.path.realpath(path)): path for path in reversed(known) if path != STDIN}
    # A source keeps its patterns until it is given others. An empty one matches nothing.
    kept = {} if exclude else {source.path: source for source in earlier}
    named = {
        path: kept.get(path, Source(path, tuple(exclude)))
        for path in (_respell(path, spellings) for path in paths)
    }
    others = {source.path: source for source in earlier if source.path not in named}
    parts = []
    for path, source in named.items():
        if _outermost(path, named) is None:
            if owner := _outermost(path, others):
                source = Source(owner.path, (*owner.exclude, *exclude))
            parts.append((source, path))
    return parts


def _respell(path: Path, spellings: dict[Path, Path]) -> Path:
    real = Path(os.path.realpath(path))
    top = next((up for up in reversed((real, *real.parents)) if up in spellings), None)
    return path if path == STDIN or top is None else spellings[top] / real.relative_to(top)


def _outermost(path: Path, sources: dict[Path, Source]) -> Source | None:
    above = (sources[up] for up in reversed(path.parents) if up in sources)
    return next((source for source in above if source.covers(path)), None)


def list_files(
    source: Source, part: Path, options: ReadOptions, index: Path | None = None
) -> Iterator[SourceFile]:
    """The files of a source at or below `part`, in order of name. None of them is opened."""
    status = _stat(part)
    if status is None:
        yield SourceFile(source, "")
    elif index and Path(os.path.realpath(part)) == index:
        raise SourceError(f"{shown(part)} is the index itself. Give the index its own folder.")
    elif stat.S_ISDIR(status.st_mode):
        yield from _walk(source, part, index)
    elif not stat.S_ISREG(status.st_mode):
        raise SourceError(f"{shown(part)} is not a regular file. Pipe it in, and give '-'.")
    elif format_of(part.name) or options.format:
        yield _file(source, part, status)
    else:
        raise SourceError(
            f"{shown(part)} is not of a known type. Export it as one of {', '.join(FORMATS)}; "
            "if it is one of these, give --format."
        )


def _walk(source: Source, top: Path, index: Path | None) -> Iterator[SourceFile]:
    real = Source(Path(os.path.realpath(source.path)), source.exclude)
    # A link to one of these would lead in a circle, or out to everything around the source.
    visited = {index, real.path, *real.path.parents}
    folders = [top]
    while folders:
        folder = folders.pop()
        below = []
        try:
            for path in sorted(folder.iterdir()):
                if source.leaves_out(path.relative_to(source.path)):
                    continue
                if path.is_symlink():
                    target = Path(os.path.realpath(path))
                    if not path.exists() or real.covers(target) or index in target.parents:
                        continue
                status = path.stat()
                if stat.S_ISDIR(status.st_mode) and path.resolve() not in visited:
                    visited.add(path.resolve())
                    below.append(path)
                elif stat.S_ISREG(status.st_mode) and format_of(path.name):
                    yield _file(source, path, status)
        except OSError as error:
            raise _cannot_read(Path(error.filename or folder), error) from None
        folders.extend(reversed(below))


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
