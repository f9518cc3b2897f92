"""A folder or file that the user named, and what is left out of it."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePath
from typing import Self

from whoosh_tfidf.sources.errors import Cause
from whoosh_tfidf.sources.options import format_of

# Tools fill these with other people's files, or with copies of the pages beside them.
_GENERATED = {"node_modules", "__pycache__", "__MACOSX", "_sources", "_static"}


def real(path: str | os.PathLike[str]) -> Path:
    """Unlike `Path.resolve`, it bears with links that lead in a circle."""
    return Path(os.path.realpath(path))


def is_clutter(name: str) -> bool:
    """Whether the name is passed over without a word. Office's lock files start with "~$"."""
    return name.startswith((".", "~$")) or name in _GENERATED


@dataclass(frozen=True)
class Source:
    """`path` is the source's key: absolute, whichever way the user spelled it.

    A pattern that starts with "/" starts at the source, and "/" alone is the source itself.
    """

    path: Path
    exclude: tuple[str, ...] = ()
    follow_links: bool = False

    @cached_property
    def real_path(self) -> Path:
        return real(self.path)

    def excluding(self, patterns: Iterable[str]) -> Self:
        """The source with these patterns too. An empty one clears those before it."""
        source = self
        for pattern in patterns:
            added = (*source.exclude, pattern, *self._as_a_path(pattern)) if pattern else ()
            source = replace(source, exclude=tuple(dict.fromkeys(added)))
        return source

    def adopting(self, inner: "Source") -> Self:
        """The source with the patterns of one within it, which still hold only there."""
        top = f"/{inner.path.relative_to(self.path).as_posix()}"
        patterns = [*self.exclude, top] if "/" in inner.exclude else [*self.exclude]
        if inner.path.is_dir():
            for pattern in map(_normal, without_name(inner.exclude, inner.path)):
                patterns.append(f"{top}/{pattern.lstrip('/')}")
                if "/" not in pattern:
                    patterns.append(f"{top}/*/{pattern}")
        return replace(self, exclude=tuple(dict.fromkeys(patterns)))

    def why_left_out(self, path: Path) -> Cause | None:
        """For a file or folder in this source whose own folder is read."""
        if cause := self._cause_in_name(path.relative_to(self.path)):
            return cause
        if not path.is_symlink():
            return None
        target = real(path)
        if target.is_relative_to(self.real_path):
            route = target.relative_to(self.real_path)
            if any(map(self._cause_in_name, _steps(route))):
                return Cause.PRIVATE_LINK
        elif self.follow_links:
            fork = next((up for up in target.parents if up in self.real_path.parents), "")
            route = target.relative_to(fork) if fork else target
        else:
            return Cause.OUTWARD_LINK
        return Cause.PRIVATE_LINK if any(part.startswith(".") for part in route.parts) else None

    def covers(self, path: Path) -> bool:
        """Whether listing this folder reaches that file or folder, or would if it were there."""
        if path == self.path or not path.is_relative_to(self.path):
            return False
        steps = _steps(path.relative_to(self.path))
        if any(is_clutter(step.name) or self.why_left_out(self.path / step) for step in steps):
            return False
        return format_of(path.name) is not None or not path.is_file()

    def _cause_in_name(self, relative: PurePath) -> Cause | None:
        if self.exclude and any(self._matches(pattern, relative) for pattern in self.exclude):
            return Cause.EXCLUDED
        return Cause.DRAFT if relative.name.lower() == "_drafts" else None

    def _matches(self, pattern: str, relative: PurePath) -> bool:
        pattern = _normal(pattern)
        inside = relative.as_posix()
        spellings = [inside, f"{self.path.name}/{inside}", f"{self.real_path.name}/{inside}"]
        if not pattern.startswith("/"):
            spellings.append(relative.name)
        pattern = pattern.lstrip("/")
        # A name such as "[old]" is no pattern for itself.
        return pattern in spellings or any(fnmatchcase(each, pattern) for each in spellings)

    def _as_a_path(self, pattern: str) -> list[str]:
        """What else the pattern means as a path from the working directory, which may change."""
        given = Path(pattern).absolute()
        path = real(given.parent) / given.name
        if self.path.is_file():
            is_meant = fnmatchcase(self.path.name, pattern) or self.path.match(str(path))
            return ["/"] if is_meant or path == self.path else []
        if path == self.path and not (self.path / given.name).exists():
            return ["/"]
        for top in (self.path, self.real_path):
            if top in path.parents and not self._matches(pattern, path.relative_to(top)):
                return [f"/{path.relative_to(top).as_posix()}"]
        return []


def without_name(patterns: Sequence[str], source: Path) -> list[str]:
    """The patterns, and those that start with the source's name or path once more without it."""
    spelled_out = (
        pattern.removeprefix(top)
        for pattern in map(_normal, patterns)
        for top in (source.name, f"/{source.name}", source.as_posix())
        if pattern.startswith(f"{top}/")
    )
    return [*patterns, *spelled_out]


def _normal(pattern: str) -> str:
    pattern = pattern.replace(os.sep, "/")
    return posixpath.normpath(pattern[1:] if pattern.startswith("./") else pattern)


def _steps(relative: PurePath) -> list[PurePath]:
    """The path, and each folder on the way to it."""
    return [relative, *relative.parents][:-1]
