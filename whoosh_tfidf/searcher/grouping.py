"""Sorts, groups and collapses matches by their keys."""

from collections import defaultdict
from typing import Any

import numpy as np
from whoosh import sorting

from whoosh_tfidf.arrays import Ints, Mask, narrowed, run_heads
from whoosh_tfidf.searcher.facets import Keys


def first_by(keys: Keys, limit: int | None, reverse: bool) -> Ints:
    """The first entries by key and then document number, or the last ones backwards."""
    count = len(keys.codes)
    order = keys.codes.astype(np.int64) * count + np.arange(count)
    if reverse:
        order = -order
    if limit is not None and limit < count:
        order = np.partition(order, limit)[:limit]
    return abs(np.sort(order)) % max(count, 1)


def collapse(keys: Keys, order: Ints, keep: int) -> tuple[Mask, dict[Any, int]]:
    """Which matches to keep, given them best first; and how many each group lost."""
    entries, heads = _by_group(keys.codes, order)
    sizes = np.diff(heads, append=len(entries))
    quotas = np.full(len(heads), keep)
    lost: dict[Any, int] = defaultdict(int)
    for group in (sizes > keep).nonzero()[0].tolist():
        name = keys.name(entries.item(heads[group]))
        if name is None or name in ("", b""):  # These documents have no key in common.
            quotas[group] = sizes[group]
        else:
            lost[name] = sizes.item(group) - keep
    kept = np.zeros(len(entries), np.bool_)
    kept[entries] = np.arange(len(entries)) < (heads + quotas).repeat(sizes)
    return kept, lost


class Groups(sorting.FacetMap):
    def __init__(self, groups: dict[Any, Any]) -> None:
        self._groups = groups

    def as_dict(self) -> dict[Any, Any]:
        return dict(self._groups)


def count_groups(keys: Keys) -> Groups:
    counts = np.bincount(keys.codes)
    examples = np.empty(len(counts), np.intp)
    examples[keys.codes] = np.arange(len(keys.codes))
    used = counts.nonzero()[0]
    return Groups(
        dict(zip(map(keys.name, examples[used].tolist()), counts[used].tolist(), strict=True))
    )


def list_groups(keys: Keys, docnums: Ints, order: Ints, target: sorting.FacetMap) -> Any:
    """Fill a facet map with each group's documents. `order` lists the matches best first."""
    rows = np.arange(len(docnums)) if keys.rows is None else keys.rows
    ranks = np.empty(len(docnums), np.intp)
    ranks[order] = np.arange(len(order))
    if type(target) not in (sorting.OrderedList, sorting.UnorderedList, sorting.Best):
        for entry in rows.argsort(kind="stable").tolist():
            target.add(keys.name(entry), docnums.item(rows[entry]), ranks.item(rows[entry]))
        return target
    if type(target) is sorting.UnorderedList:
        order = rows.argsort(kind="stable")
    elif keys.rows is not None:
        order = ranks[rows].argsort()
    entries, heads = _by_group(keys.codes, order)
    names, members = map(keys.name, entries[heads].tolist()), docnums[rows[entries]]
    if type(target) is sorting.Best:
        return Groups(dict(zip(names, members[heads].tolist(), strict=True)))
    lists = (part.tolist() for part in np.split(members, heads[1:]))
    return Groups(dict(zip(names, lists, strict=False)))


def _by_group(codes: Ints, order: Ints) -> tuple[Ints, Ints]:
    """Entries by group and, within each, in the given order; and where each group starts."""
    entries = order[narrowed(codes[order]).argsort(kind="stable")]
    return entries, run_heads(codes[entries]).nonzero()[0]
