"""Fills Whoosh's facet maps."""

from typing import Any

import numpy as np
from whoosh import sorting

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.engine.grouping import by_group
from whoosh_tfidf.engine.keys import Keys


class Groups(sorting.FacetMap):
    def __init__(self, groups: dict[Any, Any]) -> None:
        self._groups = groups

    def as_dict(self) -> dict[Any, Any]:
        return dict(self._groups)


def list_groups(keys: Keys, docnums: Ints, order: Ints, target: sorting.FacetMap) -> Any:
    """Fill a facet map with each group's documents. `order` lists the hits best first."""
    rows = np.arange(len(docnums)) if keys.rows is None else keys.rows
    ranks = np.empty(len(docnums), np.intp)
    ranks[order] = np.arange(len(order))
    if type(target) not in (sorting.OrderedList, sorting.UnorderedList, sorting.Best):
        for entry in rows.argsort(kind="stable").tolist():
            name = keys.name(keys.codes.item(entry))
            target.add(name, docnums.item(rows[entry]), ranks.item(rows[entry]))
        return target
    if type(target) is sorting.UnorderedList:
        order = rows.argsort(kind="stable")
    elif keys.rows is not None:
        order = ranks[rows].argsort()
    entries, heads = by_group(keys.codes, order)
    names, members = map(keys.name, keys.codes[entries[heads]].tolist()), docnums[rows[entries]]
    if type(target) is sorting.Best:
        return Groups(dict(zip(names, members[heads].tolist(), strict=True)))
    lists = (part.tolist() for part in np.split(members, heads[1:]))
    return Groups(dict(zip(names, lists, strict=False)))
