"""Keyword-order similarity: a document is a Markov chain, and the query walks it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Floats, Mask
from whoosh_tfidf.checks import check_count, check_number
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.stages.stage import Hits, Stage, Walk
from whoosh_tfidf.weighting import FLOOR

_REACH = 8
_FORWARDS = 0.5 ** np.arange(_REACH)
_BY_GAP = np.concatenate([_FORWARDS[::-1] / 2, [0], _FORWARDS])  # From -8 to 8.
_ADJACENT = np.ones(1)

Steps = tuple[Floats, dict[str, Any]]


@dataclass(frozen=True)
class KeywordOrder(Stage):
    """final = (1 − alpha) · base / max base + alpha · order, over the first `depth` hits."""

    alpha: float = 0.4
    depth: int = 100
    needs_order = True

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 0, 1)
        check_count("depth", self.depth)

    def steps(self, walk: Walk) -> Steps:
        """Each keyword's part of each hit's order score, and the factors behind them."""
        raise NotImplementedError

    def full_marks(self, order: Floats) -> float:
        """The order score that counts as 1."""
        return 1.0

    def rescore(self, hits: Hits) -> Floats:
        order = self._order(hits)
        return hits.scores * self._base_factor(hits) + order * (self.alpha / self.full_marks(order))

    def rescore_rest(self, hits: Hits, new_scores: Floats, rest: Floats) -> Floats:
        return rest * self._base_factor(hits)

    def explain(self, hits: Hits, at: int | None, before: Explanation, score: float) -> Explanation:
        parts = [before.times(self._base_factor(hits), "(1 − α) / max base", "first stage")]
        if at is not None:
            factor = self.alpha / self.full_marks(self._order(hits))
            order = Explanation.sum("order", self._explain_steps(hits, at))
            parts.append(order.times(factor, "α / max order", "keyword order"))
        return Explanation.sum(f"score after {self!r}", parts)

    def _explain_steps(self, hits: Hits, at: int) -> list[Explanation]:
        for walk in hits.walks():
            steps, factors = self.steps(walk)
            if at < steps.shape[1]:
                break
            at -= steps.shape[1]
        explained = []
        for row in steps[:, at].nonzero()[0].tolist():
            details = tuple(
                Explanation(float(np.broadcast_to(values, steps.shape)[row, at]), name)
                for name, values in factors.items()
            )
            name = " → ".join(walk.names[row : row + 1 + walk.has_next[row]])
            explained.append(Explanation(steps.item(row, at), name, details, "formula"))
        return explained

    def _order(self, hits: Hits) -> Floats:
        orders = [np.add.reduce(self.steps(walk)[0]) for walk in hits.walks()]
        return orders[0] if len(orders) == 1 else np.concatenate(orders)

    def _base_factor(self, hits: Hits) -> float:
        # The size alone, so that a model with negative scores keeps its order.
        return (1 - self.alpha) / (abs(hits.scores.item(0)) or 1.0)


def order_steps(idfs: Floats, held: Mask, transitions: Floats | float) -> Floats:
    """W · (1 + c), where c counts how often the next keyword directly follows."""
    return np.where(held, idfs, FLOOR) * (1 + transitions)


@dataclass(frozen=True)
class MarkovOrder(KeywordOrder):
    """order = Σ W · (1 + c), divided by its maximum."""

    def steps(self, walk: Walk) -> Steps:
        idfs, held = np.array(walk.idfs)[:, None], walk.held()
        count = walk.transitions(1, _ADJACENT)
        factors = {"W": order_steps(idfs, held, 0), "transitions": count}
        return order_steps(idfs, held, count), factors

    def full_marks(self, order: Floats) -> float:
        return float(order.max())


@dataclass(frozen=True)
class SmoothedMarkovOrder(KeywordOrder):
    """Lets the chain take several steps, either way, and lets repeats count for less and less."""

    alpha: float = 0.3

    def steps(self, walk: Walk) -> Steps:
        idfs = walk.idfs
        pairs = [idfs[at] + idfs[at + 1] if more else 0 for at, more in enumerate(walk.has_next)]
        total = sum(pairs)
        share = np.array([[pair / total] for pair in pairs])
        count = walk.transitions(-_REACH, _BY_GAP)
        return share * count / (1 + count), {"share of the IDF": share, "transitions": count}
