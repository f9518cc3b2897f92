"""Sorts, counts, groups and collapses hits by their keys."""

from collections import defaultdict
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Ints, Mask, narrowed, run_heads
from whoosh_tfidf.engine.keys import Keys
from whoosh_tfidf.kernels.counting import lowest, tally

_FEW = 200  # Entries that are quicker to pick than to sort out of all.


def first_by(keys: Keys, limit: int | None, reverse: bool) -> Ints:
    """The first entries by key and then document number, or the last ones backwards."""
    codes = keys.codes.astype(np.int32, copy=False)
    if reverse:
        return len(codes) - 1 - first_by(keys._replace(codes=-codes[::-1]), limit, False)
    if limit is not None and limit <= _FEW:
        return lowest(codes, limit)
    return codes.argsort(kind="stable")[:limit]


def count_groups(keys: Keys) -> dict[Any, int]:
    """Largest first and then by key, without the empty groups."""
    counts = tally(keys.codes.astype(np.int32, copy=False))
    return {keys.name(code): count for code, count in counts}


def collapse(keys: Keys, order: Ints, keep: int) -> tuple[Mask, dict[Any, int]]:
    """Which hits to keep, given them best first; and how many each group lost."""
    entries, heads = by_group(keys.codes, order)
    sizes = np.diff(heads, append=len(entries))
    quotas = np.full(len(heads), keep)
    lost: dict[Any, int] = defaultdict(int)
    for group in (sizes > keep).nonzero()[0].tolist():
        name = keys.name(keys.codes.item(entries[heads[group]]))
        if name is None or name in ("", b""):  # These documents have no key in common.
            quotas[group] = sizes[group]
        else:
            lost[name] = sizes.item(group) - keep
    kept = np.zeros(len(entries), np.bool_)
    kept[entries] = np.arange(len(entries)) < (heads + quotas).repeat(sizes)
    return kept, lost


def by_group(codes: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Entries by group and, within each, in the given order; and where each group starts."""
    entries = order[narrowed(codes[order]).argsort(kind="stable")]
    return entries, run_heads(codes[entries]).nonzero()[0]
