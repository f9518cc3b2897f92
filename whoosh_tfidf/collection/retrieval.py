"""One search: from a query's plan to ranked hits, counts and explanations."""

from dataclasses import replace

import numpy as np
from whoosh.scoring import WeightingModel

from whoosh_tfidf.arrays import NO_INTS, Ints, Mask, distinct
from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.collection import feedback
from whoosh_tfidf.collection.cost import affordable
from whoosh_tfidf.collection.facets import category_counts, members
from whoosh_tfidf.collection.plans import Plans
from whoosh_tfidf.collection.query import Query
from whoosh_tfidf.collection.syntax import parse
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.searcher.leaves import Word
from whoosh_tfidf.searcher.plan import Boosted, mask_of
from whoosh_tfidf.searcher.top_k import top_of_sum
from whoosh_tfidf.stages import Reranker
from whoosh_tfidf.stages.base import walkable
from whoosh_tfidf.weighting.matches import Matches


class Retrieval:
    def __init__(
        self,
        snapshot: Snapshot,
        text: str,
        model: WeightingModel,
        reranker: Reranker | None,
        categories: list[str],
        expand: bool,
    ) -> None:
        self._statistics = statistics = snapshot.statistics
        plans, analyzer = Plans(snapshot, model), snapshot.analyzer
        self.query = query = Query(parse(text, analyzer), analyzer, plans, reranker is not None)
        share = min(1, reranker.depth / max(statistics.doc_count, 1)) if reranker else 0
        self._chains = walkable([affordable(query.chain, share)])
        self._reranker = reranker if self._chains else None
        self._leaders = query.leaders.docnums() if query.leaders else NO_INTS
        self._allowed: Mask | None = None
        self._evaluate()
        if expand:
            terms = feedback.feedback_terms(snapshot, self.best(feedback.HITS))
            scale = query.weight * feedback.WEIGHT / (1 - feedback.WEIGHT)
            query.optional += (Boosted(Word(plans.text, t), scale * w) for t, w in terms.items())
            self._evaluate()
        if categories:
            self._allowed = members(statistics, categories)

    def best(self, limit: int) -> Matches:
        if (reranker := self._second_stage()) is None:
            return self._first_stage(limit)
        hits = self._first_stage(max(limit, reranker.depth))
        return reranker.rescore(self._chains, hits).select(slice(limit))

    def counts(self) -> tuple[int, dict[str, int]]:
        """The number of hits, and the matches in each category whatever the filter."""
        groups, allowed = [part.docnums for part in self._parts], self._allowed
        found = groups[0] if len(groups) == 1 else _union(groups, self._statistics.size)
        total = len(found) if allowed is None else int(np.count_nonzero(allowed[found]))
        return total, category_counts(self._statistics, found)

    def explain(self, docnum: int) -> Explanation:
        explained = self._plan.explain(docnum)
        if explained is None or (self._allowed is not None and not self._allowed[docnum]):
            return Explanation(0.0, "no match: the document is not a result of this query")
        if docnum not in self._leaders:
            explained = explained.times(self._demotion, "factor for lacking the exact sequence")
        if (reranker := self._second_stage()) is None:
            return explained
        return reranker.explain(self._chains, self._first_stage(reranker.depth), docnum, explained)

    def _evaluate(self) -> None:
        self._plan = self.query.plan()
        parts = self._plan.summands()
        self._parts = [self._plan.matches()] if parts is None else [*filter(None, parts)]
        self._demotion = 1.0
        if len(self._leaders):
            found = self._plan.matches()
            leads = mask_of([self._leaders], self._statistics.size)[found.docnums]
            self._leaders = found.docnums[leads]  # Without any that are excluded.
            lowest = found.scores.min(where=leads, initial=np.inf)
            highest = found.scores.max(where=~leads, initial=0)
            if 0 < lowest <= highest:
                self._demotion = 0.9 * float(lowest / highest)
            scores = np.where(leads, found.scores, found.scores * self._demotion)
            self._parts = [Matches(found.docnums, scores)]

    def _first_stage(self, limit: int) -> Matches:
        parts, allowed = self._parts, self._allowed
        if allowed is not None:
            parts = [part.select(allowed[part.docnums].nonzero()[0]) for part in parts]
        return top_of_sum(parts, limit, self._statistics.size)

    def _second_stage(self) -> Reranker | None:
        """Documents with the exact sequence are re-ranked among themselves, and so stay first."""
        leaders = (
            self._leaders if self._allowed is None else self._allowed[self._leaders].nonzero()[0]
        )
        if self._reranker is not None and 0 < len(leaders) < self._reranker.depth:
            return replace(self._reranker, depth=len(leaders))
        return self._reranker


def _union(groups: list[Ints], size: int) -> Ints:
    if groups and sum(map(len, groups)) * 32 < size:
        return distinct(np.concatenate(groups))
    return mask_of(groups, size).nonzero()[0]
