"""Caches that share a fixed number of bytes across every index in the process."""

import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from whoosh_tfidf.checks import check_number

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_MEGABYTES, _INDEX_SHARE = 224, 0.4
ENTRY_BYTES = 600  # The Python objects around an entry's arrays, and our record of it.


class Entry:
    """The record of one cached value."""

    __slots__ = ("cache", "key", "size")

    def __init__(self, cache: dict[Any, Any], key: Hashable) -> None:
        self.cache, self.key, self.size = weakref.ref(cache), key, 0


class Tracked:
    """A value that is told its entry, so that it can renew it and add to it."""

    __slots__ = ("entry",)
    entry: Entry | None


class Budget:
    """Evicts the oldest entries first, so a hit is a plain dict look-up.

    A value that is costly to make again can `renew` its entry when it is used.
    """

    def __init__(self, megabytes: float, after: "Budget | None" = None) -> None:
        """What the budget `after` uses comes out of this one."""
        self._after = after
        self.limit = int(megabytes * 2**20)
        self.used = 0
        self._entries: OrderedDict[Any, None] = OrderedDict()
        self._new_lock()
        if hasattr(os, "register_at_fork"):  # A fork copies a lock, but not its holder.
            os.register_at_fork(after_in_child=self._new_lock)

    def admit(self, cache: dict[Any, Any], key: Hashable, value: object) -> None:
        entry = Entry(cache, key)
        if isinstance(value, Tracked):
            value.entry = entry
        size = ENTRY_BYTES + getattr(value, "nbytes", 0)
        if isinstance(key, str | bytes):
            size += 2 * len(key)
        cache[key] = value
        self._entries[entry] = None
        self.charge(entry, size)

    def charge(self, entry: Entry | None, size: int) -> None:
        with self._lock:
            if entry is None or entry not in self._entries:
                return
            entry.size += size
            self.used += size
            # The newest entry stays even if it is too large: its user is about to need it again.
            self._evict(keep=1)

    def resize(self, megabytes: float) -> None:
        with self._lock:
            self.limit = int(megabytes * 2**20)
            self._evict(keep=0)

    def renew(self, entry: Entry | None) -> None:
        try:  # noqa: SIM105 - suppress() would cost more than all the rest
            self._entries.move_to_end(entry)
        except KeyError:
            pass

    def _evict(self, keep: int) -> None:
        room = self.limit - (self._after.used if self._after else 0)
        while self.used > room and len(self._entries) > keep:
            oldest, _ = self._entries.popitem(last=False)
            self.used -= oldest.size
            if (cache := oldest.cache()) is not None:
                cache.pop(oldest.key, None)

    def _new_lock(self) -> None:
        self._lock = threading.Lock()


# Apart, so that a flood of distinct queries cannot evict what took a pass over the index.
PER_INDEX = Budget(_MEGABYTES * _INDEX_SHARE)
PER_TERM = Budget(_MEGABYTES, after=PER_INDEX)

_turns: dict[Hashable, threading.RLock] = {}


class Cache(dict[K, V]):
    """A dict that computes what it lacks. Values state their size as `nbytes`."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self.compute = compute

    def __missing__(self, key: K) -> V:
        value = self.compute(key)
        PER_TERM.admit(self, key, value)
        return value


class Memo(dict[Hashable, Any]):
    """Things that are worked out once for a whole index, each by its own function."""

    def of(self, key: Hashable, compute: Callable[[], V]) -> V:
        if (value := self.get(key)) is not None:
            return value
        # Threads that miss together wait for one of them. A fork must not wait for its parent's.
        turn = os.getpid(), id(self), key
        try:
            with _turns.setdefault(turn, threading.RLock()):
                if (value := self.get(key)) is None:
                    value = compute()
                    PER_INDEX.admit(self, key, value)
                return value
        finally:
            _turns.pop(turn, None)


def set_cache_size(megabytes: float) -> None:
    """Let the process keep this much in caches, over all indexes. The default is 224."""
    check_number("The cache size in megabytes", megabytes, 0)
    PER_INDEX.resize(megabytes * _INDEX_SHARE)
    PER_TERM.resize(megabytes)
