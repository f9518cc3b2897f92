"""What hits are sorted, grouped and counted by."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from whoosh_tfidf.arrays import Ints, mask_of
from whoosh_tfidf.index.matches import Matches
from whoosh_tfidf.kernels.scoring import falling


class Keys(NamedTuple):
    """An entry for each hit or, where groups overlap, for each of its groups."""

    codes: Ints  # They order as the keys do, and are equal where those are.
    name: Callable[[int], Any]  # For a code: its group's name.
    key: Callable[[int], Any]  # For a code: what Whoosh gives as a sorted hit's score.
    rows: Ints | None = None  # Where groups overlap: each entry's index among the hits.


def by_score(matches: Matches) -> Keys:
    _, examples, codes = np.unique(falling(matches.scores), return_index=True, return_inverse=True)

    def key(code: int) -> float:
        return -matches.scores.item(examples[code])

    return Keys(codes, key, key)


def by_values(values: list[Any], name: Callable[[Any], Any], rows: Ints | None = None) -> Keys:
    """For arbitrary values. None comes last."""
    comparable = list(map(_comparable, values))
    examples = dict(zip(comparable, values, strict=True))
    distinct = list(examples)
    with suppress(TypeError):  # Groups need no order.
        distinct = sorted(distinct)
    code_of = {value: code for code, value in enumerate(distinct)}

    def key(code: int) -> Any:
        return examples[distinct[code]]

    codes = np.array([code_of[value] for value in comparable], np.intp)
    return Keys(codes, lambda code: name(key(code)), key, rows)


def overlapping(rows: Ints, codes: Ints, name_of: Callable[[int], Any], count: int) -> Keys:
    """Those of the `count` hits that are in no group go in one named None."""
    loose = (~mask_of([rows], count)).nonzero()[0]
    none = int(codes.max(initial=-1)) + 1

    def name(code: int) -> Any:
        return name_of(code) if code < none else None

    return Keys(np.append(codes, np.full(len(loose), none)), name, name, np.append(rows, loose))


def combined(parts: list[Keys]) -> Keys:
    codes, examples = parts[0].codes, None
    for part in parts[1:]:
        pairs = codes.astype(np.int64) * (int(part.codes.max(initial=0)) + 1) + part.codes
        _, examples, codes = np.unique(pairs, return_index=True, return_inverse=True)
    if examples is None:
        return parts[0]
    return Keys(
        codes,
        lambda code: tuple(part.name(part.codes.item(examples[code])) for part in parts),
        lambda code: tuple(part.key(part.codes.item(examples[code])) for part in parts),
    )


def _comparable(key: Any) -> tuple[bool, Any]:
    return key is None, tuple(map(_comparable, key)) if isinstance(key, list | tuple) else key
