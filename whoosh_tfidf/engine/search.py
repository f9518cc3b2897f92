"""One request on one commit, from its query tree to ranked hits, counts and explanations."""

from functools import reduce
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import Floats, Ints, Mask
from whoosh_tfidf.engine.explaining import explain
from whoosh_tfidf.engine.hits import Chain, ReadDocument, Window
from whoosh_tfidf.engine.matching import Matcher
from whoosh_tfidf.engine.sorting import columns_for, contenders, in_order
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.matches import Matches, Ranking
from whoosh_tfidf.index.positions import Keyword
from whoosh_tfidf.kernels.scoring import ScoreList, as_columns, union
from whoosh_tfidf.query import tree
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.stages.stage import Stage

_BEHIND = 0.9  # The share of the last leading hit's score that the next hit may reach.


class Search:
    """Each part is worked out when it is first needed. `read` gives stages the documents."""

    # A plain sum of terms stays as its lists. Any other query is scored in full.
    _lists: list[ScoreList] | None = None
    _matches: Matches | None = None
    _demotion = 1.0  # The factor for hits that do not come first.
    _firsts: Ints | None = None
    _masks: list[Mask]  # One for each condition. They hold for the candidates only.
    _allowed: Mask | None = None
    _hits: Ints | None = None
    _candidates: Ints | None = None
    _chains: list[Chain] | None = None
    _keywords: dict[tree.Term | int, Keyword] | None = None

    def __init__(self, matcher: Matcher, request: Request, read: ReadDocument) -> None:
        self.matcher, self.request, self._read = matcher, request, read
        if request.first is None and not request.sort and tree.is_sum(request.query):
            self._lists = matcher.summands(request.query)
        else:
            self._matches = matcher.matches(request.query)
            if request.first is not None:
                self._put_first(self._matches, request.first)
        if request.conditions:
            mask = matcher.unscored.mask
            self._masks = [mask(node, self.candidates) for node, _ in request.conditions]
            self._allowed = reduce(np.logical_and, self._masks)

    def changed(self, **changes: Any) -> "Search":
        return Search(self.matcher, self.request._replace(**changes), self._read)

    def best(self, limit: int) -> Ranking:
        stages = self.request.stages and self.stages()
        if not stages:
            return self._first_stage(limit)
        ranking = self._first_stage(max(limit, *[stage.depth for stage in stages]))
        return self.rescored(ranking)[:limit]

    def page(self, limit: int) -> Ranking:
        """The first hits in the request's `sort`. Ties go as in `best`, and so do the scores."""
        if not self.request.sort and self.request.query is not tree.EVERYTHING:
            return self.best(limit)
        columns = columns_for(self.matcher.index, self.request.sort)
        ahead, tied = contenders(columns, self.docnums(), limit)
        if len(tied) > limit:
            tied = as_columns(self._best_among(tied, limit))[0]
        chosen = self._best_among(np.sort(np.append(ahead, tied)), 2 * limit)
        depth = max([stage.depth for stage in self.stages()], default=0)
        window = dict(self._first_stage(depth) if depth else ())
        ranking = self.rescored([*window.items(), *[hit for hit in chosen if hit[0] not in window]])
        return in_order(columns, ranking, limit)

    def rescored(self, ranking: Ranking) -> Ranking:
        for stage in self.stages() if ranking else ():
            ranking = self._run(stage, ranking)[1]
        return ranking

    def matches(self) -> Matches:
        """Every hit with its first score."""
        if self._matches is None:
            self._matches = self.matcher.sum(self._lists or ())
        if self._allowed is None:
            return self._matches
        return self._matches.select(self._allowed.take(self._matches.docnums).nonzero()[0])

    def docnums(self, ignoring: str | None = None) -> Ints:
        """Every hit, or those that there would be without the conditions on a field."""
        conditions = self.request.conditions
        if ignoring is not None and any(field == ignoring for _, field in conditions):
            pairs = zip(self._masks, conditions, strict=True)
            masks = [mask for mask, condition in pairs if condition.field != ignoring]
            return self._passing(reduce(np.logical_and, masks) if masks else None)
        if self._hits is None:
            self._hits = self._passing(self._allowed)
        return self._hits

    def candidates(self) -> Ints:
        """The documents that the query matches, whatever the conditions."""
        if self._matches is not None:
            return self._matches.docnums
        if self._candidates is None:
            self._candidates = union(self._lists or (), self.matcher.size)
        return self._candidates

    def explain_first_score(self, docnum: int) -> Explanation | None:
        explained = explain(self.matcher, self.request.query, docnum)
        if explained is not None and self._firsts is not None and docnum not in self._firsts:
            return explained.times(self._demotion, "factor for lacking the exact sequence")
        return explained

    def explain(self, docnum: int, first: Explanation | None = None) -> Explanation | None:
        """None for a document that is no hit. `first` explains the score of a `Given` query."""
        explained = first or self.explain_first_score(docnum)
        if explained is None or (self._allowed is not None and not self._allowed[docnum]):
            return None
        ranking = self._first_stage(max([stage.depth for stage in self.stages()], default=0))
        for stage in self.stages():
            hits, ranking, scores = self._run(stage, ranking)
            if docnum in hits.docnums:
                at = hits.docnums.tolist().index(docnum)
                explained = stage.explain(hits, at, explained, scores.item(at))
            else:
                score = stage.rescore_rest(hits, scores, np.array([explained.value])).item()
                explained = stage.explain(hits, None, explained, score)
        return explained

    def stages(self) -> list[Stage]:
        """Those of the request's stages that have anything to do."""
        return [stage for stage in self.request.stages if not stage.needs_order or self._order()]

    def keyword(self, word: tree.Term | tree.Expansion) -> Keyword:
        if self._keywords is None:
            self._keywords = {}
        key = word if isinstance(word, tree.Term) else id(word)
        if (keyword := self._keywords.get(key)) is None:
            keyword = self._keywords[key] = self.matcher.keyword(word)
        return keyword

    def _order(self) -> list[Chain]:
        """Each field's known keywords; or none, unless one chain has an order, which takes two."""
        if self._chains is None:
            chains: dict[str, Chain] = {}
            for word in self.request.keywords:
                if self.matcher.index.field(word.field).has_positions:
                    keywords = map(self.keyword, tree.single_words(word))
                    chains.setdefault(word.field, []).extend([k for k in keywords if k.df])
            self._chains = (
                [*chains.values()] if max(map(len, chains.values()), default=0) > 1 else []
            )
        return self._chains

    def _passing(self, allowed: Mask | None) -> Ints:
        found = self.candidates()
        if allowed is None:
            return found
        if len(found) == self.matcher.index.doc_count:
            return allowed.nonzero()[0]
        return found.compress(allowed.take(found))

    def _best_among(self, docnums: Ints, limit: int) -> Ranking:
        """Of some ascending hits, by their first scores."""
        assert self._matches is not None
        if self.request.query is tree.EVERYTHING:  # All score alike.
            docnums = docnums[:limit]
        return self._matches.select(self._matches.docnums.searchsorted(docnums)).best_first(limit)

    def _put_first(self, found: Matches, first: tree.Node) -> None:
        leads = self.matcher.mask(first)[found.docnums]
        if not leads.any():
            return
        lowest = found.scores.min(where=leads, initial=np.inf)
        highest = found.scores.max(where=~leads, initial=0)
        if 0 < lowest <= highest * (1 + 1e-9):  # Scores that differ in their last bits are ties.
            self._demotion = _BEHIND * float(lowest / highest)
        self._firsts = found.docnums[leads]
        scores = np.where(leads, found.scores, found.scores * self._demotion)
        self._matches = Matches(found.docnums, scores)

    def _first_stage(self, limit: int) -> Ranking:
        if self._lists is None:
            return self.matcher.index.top_k.of_scores(*self.matches(), limit)
        return self.matcher.index.top_k.of_sum(self._lists, limit, self._allowed)

    def _run(self, stage: Stage, ranking: Ranking) -> tuple[Window, Ranking, Floats]:
        """The stage's window, the new ranking, and the window's new scores."""
        depth = stage.depth
        if self._firsts is not None:  # They are re-ranked among themselves, and so stay first.
            firsts = (
                self._firsts if self._allowed is None else self._firsts[self._allowed[self._firsts]]
            )
            depth = min(depth, len(firsts) or depth)
        hits = Window(self.request, *as_columns(ranking[:depth]), self._order(), self._read)
        before = hits.scores.copy()
        scores = np.array(stage.rescore(hits), np.float64)
        hits.scores = before  # The stage may have changed them in place.
        if scores.shape != hits.scores.shape or not np.isfinite(scores).all():
            raise InputError(f"{type(stage).__name__} must give a finite score for each hit.")
        reranked = self.matcher.index.top_k.of_scores(hits.docnums, scores, depth)
        if len(ranking) > depth:
            docnums, rest = as_columns(ranking[depth:])
            reranked += Matches(docnums, stage.rescore_rest(hits, scores, rest)).pairs()
        return hits, reranked, scores
