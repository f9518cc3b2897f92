"""Caches that share a fixed number of bytes across every index in the process."""

import os
import threading
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from whoosh_tfidf.checks import check_number

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_MEGABYTES = 160
_ENTRY_BYTES = 250  # A key, its place in a dict, and the Python objects around a value's arrays.
_MEMO_SHARE = 0.6  # Kept apart, so that a flood of queries cannot evict what took a whole pass.


class Cache(dict[K, V]):
    """A dict that computes what it lacks. Values state their size as `nbytes`.

    A hit is a plain look-up, and keeps no record of use: a cache that must shrink is emptied.
    """

    compute: Callable[[K], V]
    fixed_bytes = 0  # What it holds besides its entries.

    def __init__(self, compute: Callable[[K], V] | None = None) -> None:
        """A subclass may define `compute` as a method, which as an argument would make a cycle."""
        if compute is not None:
            self.compute = compute
        self.nbytes = 0
        _BUDGET.caches[id(self)] = self

    def __missing__(self, key: K) -> V:
        value = self[key] = self.compute(key)
        size = _ENTRY_BYTES + getattr(value, "nbytes", 0)
        if isinstance(key, (str, bytes)):
            size += 2 * len(key)
        self.nbytes += size
        _BUDGET.room -= size
        if _BUDGET.room < 0:
            _BUDGET.make_room()
        return value

    def shrink(self) -> None:
        self.clear()
        self.nbytes = 0


class Memo(dict[Hashable, Any]):
    """Things that are worked out once for a whole index, each by its own function."""

    def __init__(self) -> None:
        self._turns: dict[Hashable, threading.RLock] = {}
        _BUDGET.memos[id(self)] = self

    def of(self, key: Hashable, compute: Callable[[], V]) -> V:
        if (value := self.get(key)) is not None:
            return value
        # Threads that miss together wait for one of them. A fork must not wait for its parent's.
        turn = os.getpid(), key
        try:
            with self._turns.setdefault(turn, threading.RLock()):
                if (value := self.get(key)) is None:
                    value = self[key] = compute()
                    _BUDGET.room -= _size_in_memo(value)
                    if _BUDGET.room < 0:
                        _BUDGET.make_room(sparing=value)
                return value
        finally:
            self._turns.pop(turn, None)


class _Budget:
    """It takes no lock. A race can only make it evict a little early or late."""

    def __init__(self) -> None:
        self.limit = self.room = _MEGABYTES * 2**20
        self.caches: WeakValueDictionary[int, Cache[Any, Any]] = WeakValueDictionary()
        self.memos: WeakValueDictionary[int, Memo] = WeakValueDictionary()

    def make_room(self, sparing: object = None) -> None:
        """`sparing` stays even if it is too large, as its user is about to need it again."""
        entries = [
            (memo, key, value) for memo in _alive(self.memos) for key, value in memo.copy().items()
        ]
        in_memos = sum(_size_in_memo(value) for _, _, value in entries)
        for memo, key, value in entries:
            if in_memos > self.limit * _MEMO_SHARE and value is not sparing:
                memo.pop(key, None)
                in_memos -= _size_in_memo(value)
        caches = sorted(_alive(self.caches), key=attrgetter("nbytes"))
        used = sum(cache.nbytes for cache in caches)
        share = max(self.limit - in_memos, self.limit * (1 - _MEMO_SHARE))
        while caches and used > share - self.limit / 10:  # Or each new entry would start this.
            largest = caches.pop()
            used -= largest.nbytes
            largest.shrink()
        self.room = int(share - used)


def _alive(holders: WeakValueDictionary[int, V]) -> list[V]:
    return [holder for ref in holders.valuerefs() if (holder := ref()) is not None]


def _size_in_memo(value: object) -> int:
    own = value.fixed_bytes if isinstance(value, Cache) else getattr(value, "nbytes", 0)
    return 4 * _ENTRY_BYTES + own


_BUDGET = _Budget()


def spare_bytes() -> int:
    """What the caches can take before one is emptied."""
    _BUDGET.make_room()
    return _BUDGET.room


def set_cache_size(megabytes: float) -> None:
    """Let the process keep this much in caches, over all indexes. The default is 160."""
    check_number("The cache size in megabytes", megabytes, 0)
    _BUDGET.limit = int(megabytes * 2**20)
    _BUDGET.make_room()
