"""Blends a keyword-order score into the best hits of a first stage."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from whoosh import collectors, query
from whoosh.searching import Results

from whoosh_tfidf.arrays import Floats, Ints
from whoosh_tfidf.checks import check_count, check_number
from whoosh_tfidf.errors import InputError, check_open
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.stages.chains import Chain, chains_of
from whoosh_tfidf.stages.walk import Walk
from whoosh_tfidf.weighting.matches import Matches

_CELLS = 1 << 19  # Keywords times documents in one walk.


@dataclass(frozen=True)
class Reranker:
    """final = (1 − alpha) · base / max base + alpha · order, over the first `depth` hits."""

    alpha: float = 0.4
    depth: int = 100

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 0, 1)
        check_count("depth", self.depth)

    def steps(self, walk: Walk) -> tuple[Floats, dict[str, Floats]]:
        """Each keyword's part of each document's order score, and the factors behind them.

        A walk may cover only a part of the window, so no column may depend on another.
        """
        raise NotImplementedError

    def full_marks(self, order: Floats) -> float:
        """The order score that counts as 1."""
        return 1.0

    def rerank(self, results: Results) -> Results:
        """New results with the same hits, re-scored. Search with a limit of at least `depth`."""
        if not isinstance(results, Results):
            raise TypeError(
                f"rerank() takes the Results of a search, not {type(results).__name__}."
            )
        check_open(results.searcher)
        if not _in_relevance_order(results):
            raise InputError(
                "These results are sorted, reversed or unscored, and re-ranking needs relevance"
                " order. Search without sortedby, reverse and scored=False."
            )
        chains = chains_of(statistics_of(results.searcher.reader()), results.q)
        if chains and all(chain is None for chain in chains.values()):
            raise query.QueryError(
                f"Keyword order needs positions, and no queried field has any: {', '.join(chains)}."
                " Index the text as TEXT(phrase=True), which is TEXT's default."
            )
        scores = np.array([score for score, _ in results.top_n], np.float64)
        hits = Matches(np.array([docnum for _, docnum in results.top_n], np.intp), scores)
        reranked = copy.copy(results)
        reranked.top_n = [(s, n) for n, s in self.rescore(walkable(chains.values()), hits).pairs()]
        reranked.docset = copy.copy(results.docset)
        reranked.highlighter = copy.copy(results.highlighter)
        return reranked

    def rescore(self, chains: Sequence[Chain], hits: Matches) -> Matches:
        """Re-score hits that are best first. Those past the window keep their order."""
        if not chains or not len(hits):
            return hits
        by_docnum = hits.docnums[: self.depth].argsort()
        docnums = hits.docnums[by_docnum]
        base = hits.scores * self._base_factor(hits)
        order = self._order(chains, docnums)
        final = base[by_docnum] + order * (self.alpha / self.full_marks(order))
        window = Matches(docnums, final).best_first()
        if len(hits) <= self.depth:
            return window
        return Matches.joined([window, Matches(hits.docnums, base).select(slice(self.depth, None))])

    def explain(
        self, chains: Sequence[Chain], hits: Matches, docnum: int, base: Explanation
    ) -> Explanation:
        """Extend the explanation of a first-stage score, given the first stage's best hits."""
        if not chains or not len(hits):
            return base
        parts = [base.times(self._base_factor(hits), "(1 − α) / max base", "first stage")]
        docnums = np.sort(hits.docnums[: self.depth])
        if docnum in docnums:
            walk = Walk(chains, docnums[docnums == docnum])
            steps, factors = self.steps(walk)

            def step(row: int) -> Explanation:
                details = tuple(
                    Explanation(float(np.broadcast_to(values, steps.shape)[row, 0]), name)
                    for name, values in factors.items()
                )
                return Explanation(steps.item(row), walk.step_name(row), details, "formula")

            order = Explanation.sum("order", map(step, steps.nonzero()[0].tolist()))
            factor = self.alpha / self.full_marks(self._order(chains, docnums))
            parts.append(order.times(factor, "α / max order", "keyword order"))
        return Explanation.sum(f"score after {self!r}", parts)

    def _order(self, chains: Sequence[Chain], docnums: Ints) -> Floats:
        width = max(1, _CELLS // sum(map(len, chains)))
        if len(docnums) <= width:
            return self.steps(Walk(chains, docnums))[0].sum(0)
        parts = (docnums[start : start + width] for start in range(0, len(docnums), width))
        return np.concatenate([self._order(chains, part) for part in parts])

    def _base_factor(self, hits: Matches) -> float:
        # The size alone, so that a model with negative scores keeps its order.
        return (1 - self.alpha) / (abs(float(hits.scores[: self.depth].max())) or 1.0)


def walkable(chains: Iterable[Chain | None]) -> list[Chain]:
    """The chains to walk: none, unless one of them has an order, which takes two keywords."""
    present = [chain for chain in chains if chain]
    return present if any(len(chain) > 1 for chain in present) else []


def _in_relevance_order(results: Results) -> bool:
    collector = results.collector
    while hasattr(collector, "child"):
        collector = collector.child
    sorting = isinstance(collector, collectors.SortingCollector | collectors.UnsortedCollector)
    if sorting or getattr(collector, "reverse", False) or getattr(collector, "sortedby", None):
        return False
    return all(isinstance(score, int | float) for score, _ in results.top_n)
