"""Whoosh's Searcher, with queries evaluated over arrays."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from whoosh import query, scoring
from whoosh.index import FileIndex
from whoosh.reading import IndexReader
from whoosh.searching import SearchContext, Searcher

from whoosh_tfidf.checks import check_count
from whoosh_tfidf.errors import InputError, LimitError, check_open
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import open_reader, statistics_of
from whoosh_tfidf.searcher.collector import ArrayCollector
from whoosh_tfidf.searcher.plain_text import text_to_terms
from whoosh_tfidf.searcher.plan import Plan
from whoosh_tfidf.searcher.planner import MAX_CLAUSES, Planner
from whoosh_tfidf.searcher.results import RankedResults
from whoosh_tfidf.searcher.stock_collectors import chain_of, run_collector
from whoosh_tfidf.searcher.suggestions import WordCorrector
from whoosh_tfidf.searcher.term_scores import TermScores, term_scores
from whoosh_tfidf.searcher.top_k import MOST_SKETCHED, top_of_sum
from whoosh_tfidf.stages import Reranker
from whoosh_tfidf.stages.base import walkable
from whoosh_tfidf.stages.chains import chain_of_terms
from whoosh_tfidf.weighting import MaxTfIdf

MAX_TEXT = 1_000_000  # Characters in the text of one rank() call.
_MOST_TABLES = 256  # That one searcher holds. Each WeightingQuery can bring a new model.

_Ranker = tuple[Callable[[str], list[bytes]], TermScores, scoring.WeightingModel]


class RankingSearcher(Searcher):
    """Get one from `open_searcher`. Threads may share it."""

    def __init__(
        self,
        reader: IndexReader,
        weighting: Any = MaxTfIdf(),
        reranker: Reranker | None = None,
        closereader: bool = True,
        fromindex: FileIndex | None = None,
    ) -> None:
        super().__init__(reader, weighting, closereader, fromindex)
        self.reranker = reranker
        self.statistics = statistics_of(reader)
        self._term_scores: dict[tuple[str, int], tuple[TermScores, Any]] = {}
        self._rankers: dict[str, _Ranker] = {}
        del self.corrector  # Whoosh copies the reader's method over ours.

    def rank(self, text: str, field: str, limit: int | None = 10) -> list[tuple[int, float]]:
        """(docnum, score) for the documents with any word of plain text, best first."""
        if self.is_closed or type(limit) is not int or limit < 1 or type(text) is not str:
            self._check_rank(text, limit)
        if len(text) > MAX_TEXT:
            raise LimitError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT:,}.")
        analyse, scores, model = self._rankers.get(field) or self._ranker(field)
        if model is not self.weighting:  # Whoosh lets a searcher's model be replaced.
            analyse, scores, model = self._ranker(field)
        terms = analyse(text)
        if len(terms) >= MAX_CLAUSES:
            raise LimitError(f"The text has {len(terms):,} terms; keep it under {MAX_CLAUSES:,}.")
        if limit is None or model.use_final:
            words = query.Or([query.Term(field, term) for term in terms])
            return list(self.search(words, limit=limit).items())
        table, size = scores.table, self.statistics.size
        if len(terms) <= MOST_SKETCHED:
            parts = [table[term] for term in terms]
        else:  # A long text repeats its words.
            parts = [table[term].times(count) for term, count in Counter(terms).items()]
        if (reranker := self.reranker) and (
            chains := walkable([chain_of_terms(scores.field, terms)])
        ):
            hits = top_of_sum(parts, max(limit, reranker.depth), size)
            return reranker.rescore(chains, hits).select(slice(limit)).pairs()
        return top_of_sum(parts, limit, size).pairs()

    def search(self, q: query.Query, **kwargs: Any) -> RankedResults:
        collector = self.collector(**kwargs)
        collector.prepare(self, q, SearchContext(weighting=self.weighting))
        return collector.results()

    def explain(self, q: query.Query, docnum: int, **kwargs: Any) -> Explanation:
        """How a document gets its score. Pass the search's `filter`, `mask` and `collapse` too,
        since they decide which hits the re-ranker sees."""
        check_count("docnum", docnum, 0)
        collector = self.collector(**kwargs)
        collector.prepare(self, q, self.context())
        if docnum >= self.statistics.size:
            raise InputError(f"No document {docnum}: the index has {self.statistics.size}.")
        explained = collector.plan.explain(docnum)
        if explained is None or (kwargs and docnum not in collector.docnums()):
            return Explanation(0.0, f"no match: document {docnum} is not a result of this query")
        if self.weighting.use_final:
            final = float(self.weighting.final(self, docnum, explained.value))
            explained = Explanation(final, "the model's final()", (explained,), "formula")
        if self.reranker is None:
            return explained
        hits = collector.first_stage(self.reranker.depth)
        return self.reranker.explain(collector.chains(), hits, docnum, explained)

    def collector(self, *args: Any, **kwargs: Any) -> ArrayCollector:
        if not args and not kwargs.get("scored", True) and not kwargs.get("sortedby"):
            kwargs.setdefault("limit", None)  # As in Whoosh, an unscored search gives every match.
        return ArrayCollector(*args, **kwargs)

    def search_with_collector(
        self, q: query.Query, collector: Any, context: SearchContext | None = None
    ) -> None:
        check_open(self)
        if isinstance(chain_of(collector)[-1], ArrayCollector):
            super().search_with_collector(q, collector, context)
        else:
            run_collector(self, q, collector, context or self.context())

    def docs_for_query(self, q: query.Query, for_deletion: bool = False) -> Iterator[int]:
        if for_deletion and type(q).deletion_docs is not query.Query.deletion_docs:
            return super().docs_for_query(q, for_deletion)
        return iter(self.plan(q, scored=False).docnums().tolist())

    def corrector(self, fieldname: str) -> Any:
        kind = self.statistics.field_type(fieldname)
        stemmed = kind.analyzer is not None and kind.analyzer.has_morph()
        if stemmed and kind.stored and not kind.separate_spelling():
            return WordCorrector(self, fieldname)
        return self.reader().corrector(fieldname)

    def suggest(
        self, fieldname: str, text: str, limit: int = 5, maxdist: int = 2, prefix: int = 0
    ) -> list[str]:
        check_open(self)
        return self.corrector(fieldname).suggest(text, limit, maxdist, prefix)

    def refresh(self) -> "RankingSearcher":
        if self.up_to_date() and not self.is_closed:
            return self
        self.close()
        return type(self)(open_reader(self._ix), self.weighting, self.reranker, True, self._ix)

    def close(self) -> None:
        if not self.is_closed:
            super().close()
        # These refer back to the searcher, and would keep it for the cycle collector.
        self._term_scores.clear()
        self._rankers.clear()

    def plan(self, q: query.Query, scored: bool = True, model: Any = None) -> Plan:
        check_open(self)
        return Planner(self, self.statistics).plan(q, (model or self.weighting) if scored else None)

    def term_scores(self, field: str, model: scoring.WeightingModel) -> TermScores:
        if (known := self._term_scores.get((field, id(model)))) is None:
            scores = term_scores(self.statistics.field(field), model, self)
            if len(self._term_scores) >= _MOST_TABLES:
                self._term_scores.clear()
            # Holding the model keeps its id from being used again.
            known = self._term_scores[field, id(model)] = scores, model
        return known[0]

    def _subsearcher(self, reader: IndexReader) -> Searcher:
        return Searcher(reader, self.weighting, fromindex=self._ix, parent=self)

    def _check_rank(self, text: object, limit: object) -> None:
        check_open(self)
        if not isinstance(text, str):
            raise TypeError(f"rank() takes plain text, not {type(text).__name__}. Try search().")
        if limit is not None:
            check_count("limit", limit)

    def _ranker(self, field: str) -> _Ranker:
        self.statistics.field_type(field)
        kind = self.schema[field]
        if kind.format is None:
            raise InputError(f"Field {field!r} is not indexed, so it cannot be searched.")
        # The function holds the field type, so that its id is not used again.
        analyse = self.statistics.memo.of(("analysis", id(kind)), lambda: text_to_terms(kind))
        model = self.weighting
        ranker = self._rankers[field] = analyse, self.term_scores(field, model), model
        return ranker
