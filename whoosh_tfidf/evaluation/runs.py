"""A ranking's hits for every query, in the form that TREC's tools expect."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from urllib.parse import quote

import numpy as np

# For each query's id, the documents' ids and scores, best first.
Run = Mapping[str, Mapping[str, float]]

_BREAKS_A_LINE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


def trec_id(id: str) -> str:
    """The id as one column of a TREC file: a space becomes %20."""
    return _BREAKS_A_LINE.sub(lambda found: quote(found[0]), id)


def strictly_ranked(hits: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each document once, with scores that fall even in single precision.

    trec_eval ignores ranks and orders ties by id, so it would judge an order that nobody sees.
    """
    ranked: dict[str, float] = {}
    last, lowest = np.float32(np.inf), np.float32(-np.inf)
    for id, score in hits:
        if (id := trec_id(id)) not in ranked:
            last = min(np.float32(score), np.nextafter(last, lowest))
            ranked[id] = float(last)
    return ranked


def write_run(path: str | PathLike[str], run: Run, name: str) -> None:
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        for query, hits in run.items():
            file.writelines(
                f"{trec_id(query)} Q0 {trec_id(id)} {rank} {score:.9g} {trec_id(name)}\n"
                for rank, (id, score) in enumerate(hits.items(), 1)
            )
