"""Keyword-order similarity: a document is a Markov chain, and the query walks it."""

from dataclasses import dataclass

import numpy as np

from whoosh_tfidf.arrays import Floats, Mask
from whoosh_tfidf.stages.base import Reranker
from whoosh_tfidf.stages.walk import Walk
from whoosh_tfidf.weighting import FLOOR

_REACH = 8
_FORWARDS = 0.5 ** np.arange(_REACH)
_BY_GAP = np.concatenate([_FORWARDS[::-1] / 2, [0], _FORWARDS])  # From -8 to 8.


def order_steps(idfs: Floats, held: Mask, transitions: Floats) -> Floats:
    """W · (1 + c) for each keyword. W is its IDF where the document holds it."""
    return np.where(held, idfs, FLOOR) * (1 + transitions)


@dataclass(frozen=True)
class MarkovReranker(Reranker):
    """order = Σ W · (1 + c), where c counts how often the next keyword directly follows."""

    def steps(self, walk: Walk) -> tuple[Floats, dict[str, Floats]]:
        held, count = walk.tfs > 0, walk.transitions(1, np.ones(1))
        weight = np.where(held, walk.idfs, FLOOR)
        return order_steps(walk.idfs, held, count), {"W": weight, "transitions": count}

    def full_marks(self, order: Floats) -> float:
        return float(order.max())


@dataclass(frozen=True)
class SmoothedMarkovReranker(Reranker):
    """Lets the chain take several steps, either way, and lets repeats count for less and less."""

    alpha: float = 0.3

    def steps(self, walk: Walk) -> tuple[Floats, dict[str, Floats]]:
        share = walk.idfs * walk.has_next[:, None]
        share[:-1] += walk.idfs[1:] * walk.has_next[:-1, None]
        share /= share.sum()
        count = walk.transitions(-_REACH, _BY_GAP)
        return share * count / (1 + count), {"share of the IDF": share, "transitions": count}
