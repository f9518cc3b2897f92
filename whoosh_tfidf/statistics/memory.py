"""Caches that share a fixed number of bytes across every index in the process."""

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

_MEGABYTES, _INDEX_SHARE = 224, 0.4
_ENTRY_BYTES = 600  # The Python objects around an entry's arrays, and our record of it.


class Budget:
    """Evicts the oldest entries first. That way a hit is a plain dict look-up."""

    def __init__(self, megabytes: float, after: "Budget | None" = None) -> None:
        """What the budget `after` uses comes out of this one."""
        self._after = after
        self.limit = int(megabytes * 2**20)
        self.used = 0
        self._entries: deque[tuple[weakref.ref[Cache[Any, Any]], Hashable, int]] = deque()
        self._new_lock()
        if hasattr(os, "register_at_fork"):  # A fork copies a lock, but not its holder.
            os.register_at_fork(after_in_child=self._new_lock)

    def charge(self, cache: "Cache[Any, Any]", key: Hashable, value: object) -> None:
        size = _ENTRY_BYTES + getattr(value, "nbytes", 0)
        if isinstance(key, str | bytes):
            size += 2 * len(key)
        with self._lock:
            self._entries.append((weakref.ref(cache), key, size))
            self.used += size
            # The newest entry stays even if it is too large: its user is about to need it again.
            room = self.limit - (self._after.used if self._after else 0)
            while self.used > room and len(self._entries) > 1:
                owner, old_key, old_size = self._entries.popleft()
                self.used -= old_size
                if (old_cache := owner()) is not None:
                    old_cache.pop(old_key, None)

    def _new_lock(self) -> None:
        self._lock = threading.Lock()


# Apart, so that a flood of distinct queries cannot evict what took a pass over the index.
PER_INDEX = Budget(_MEGABYTES * _INDEX_SHARE)
PER_TERM = Budget(_MEGABYTES, after=PER_INDEX)

_turns: dict[Hashable, threading.RLock] = {}


class Cache(dict[K, V]):
    """A dict that computes what it lacks. Values state their size as `nbytes`."""

    def __init__(self, compute: Callable[[K], V], budget: Budget = PER_TERM) -> None:
        self.compute = compute
        self.budget = budget

    def __missing__(self, key: K) -> V:
        value = self[key] = self.compute(key)
        self.budget.charge(self, key, value)
        return value


class Memo(Cache[Hashable, Any]):
    """A cache in which each entry has its own function."""

    def __init__(self, budget: Budget = PER_INDEX) -> None:
        self.budget = budget

    def of(self, key: Hashable, compute: Callable[[], V]) -> V:
        if (value := self.get(key)) is not None:
            return value
        # Threads that miss together wait for one of them. A fork must not wait for its parent's.
        turn = os.getpid(), id(self), key
        try:
            with _turns.setdefault(turn, threading.RLock()):
                if (value := self.get(key)) is None:
                    value = self[key] = compute()
                    self.budget.charge(self, key, value)
                return value
        finally:
            _turns.pop(turn, None)


def set_cache_size(megabytes: float) -> None:
    """Let the process keep this much in caches, over all indexes. The default is 224."""
    if not megabytes > 0:
        raise ValueError(f"The cache size must be above 0 megabytes, not {megabytes!r}.")
    PER_TERM.limit = int(megabytes * 2**20)
    PER_INDEX.limit = int(PER_TERM.limit * _INDEX_SHARE)
