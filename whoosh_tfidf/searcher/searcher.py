"""Whoosh's Searcher, with its queries run by the engine."""

from collections.abc import Callable, Iterator
from typing import Any

from whoosh import query
from whoosh.searching import SearchContext

from whoosh_tfidf.checks import check_count
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.errors import InputError, LimitError, check_open
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import open_reader
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.query.tree import Words
from whoosh_tfidf.searcher.base import EngineSearcher
from whoosh_tfidf.searcher.collector import ArrayCollector
from whoosh_tfidf.searcher.plain_text import text_to_terms
from whoosh_tfidf.searcher.results import RankedResults
from whoosh_tfidf.searcher.stock_collectors import chain_of, run_collector
from whoosh_tfidf.searcher.suggestions import corrector_for
from whoosh_tfidf.searcher.translation import MAX_CLAUSES

MAX_TEXT = 1_000_000  # Characters in the text of one rank() call.

_Analyse = Callable[[str], tuple[bytes, ...]]


class RankingSearcher(EngineSearcher):
    """Get one from `open_searcher`. Threads may share it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._analyses: dict[str, _Analyse] = {}
        self._context = SearchContext()
        del self.corrector  # Whoosh copies the reader's method over ours.

    def rank(self, text: str, field: str, limit: int | None = 10) -> list[tuple[int, float]]:
        """(docnum, score) for the documents with any word of plain text, best first."""
        if type(limit) is not int or limit < 1 or type(text) is not str or len(text) > MAX_TEXT:
            self._check_rank(text, limit)
        matcher = self.matcher()
        terms = (self._analyses.get(field) or self._analysis(field))(text)
        if len(terms) >= MAX_CLAUSES:
            raise LimitError(f"The text has {len(terms):,} terms; keep it under {MAX_CLAUSES:,}.")
        if matcher.model.use_final:
            any_term = query.Or([query.Term(field, term) for term in terms])
            return list(self.search(any_term, limit=limit).items())
        words = Words(field, terms)
        request = Request(words, matcher.model, self.stages, (words,), text)
        return Search(matcher, request, self.stored_fields).best(limit or matcher.size)

    def search(self, q: query.Query, **kwargs: Any) -> RankedResults:
        collector = self.collector(**kwargs)
        collector.prepare(self, q, self._context)
        return collector.results()

    def explain(self, q: query.Query, docnum: int, **kwargs: Any) -> Explanation:
        """How a document gets its score. Pass the search's `filter`, `mask` and `collapse` too,
        since they decide which hits the re-ranker sees."""
        check_count("docnum", docnum, 0)
        collector = self.collector(**kwargs)
        collector.prepare(self, q, self._context)
        if docnum >= self.statistics.size:
            raise InputError(f"No document {docnum}: the index has {self.statistics.size}.")
        no_match = Explanation(0.0, f"no match: document {docnum} is not a result of this query")
        return collector.explain(docnum) or no_match

    def collector(self, *args: Any, **kwargs: Any) -> ArrayCollector:
        if not args and not kwargs.get("scored", True) and not kwargs.get("sortedby"):
            kwargs.setdefault("limit", None)  # As in Whoosh, an unscored search gives every match.
        return ArrayCollector(*args, **kwargs)

    def search_with_collector(
        self, q: query.Query, collector: Any, context: SearchContext | None = None
    ) -> None:
        if isinstance(chain_of(collector)[-1], ArrayCollector):
            super().search_with_collector(q, collector, context)
        else:
            run_collector(self, q, collector, context or self.context())

    def docs_for_query(self, q: query.Query, for_deletion: bool = False) -> Iterator[int]:
        if for_deletion and type(q).deletion_docs is not query.Query.deletion_docs:
            return super().docs_for_query(q, for_deletion)
        return iter(self.mask(q).nonzero()[0].tolist())

    def corrector(self, fieldname: str) -> Any:
        return corrector_for(self, fieldname)

    def suggest(
        self, fieldname: str, text: str, limit: int = 5, maxdist: int = 2, prefix: int = 0
    ) -> list[str]:
        check_open(self)
        return self.corrector(fieldname).suggest(text, limit, maxdist, prefix)

    def correct_query(
        self, q: query.Query, qstring: str, correctors: Any = None, *args: Any, **kwargs: Any
    ) -> Any:
        own = {name: corrector_for(self, name, stems=True) for name in self.schema.names()}
        return super().correct_query(q, qstring, own | (correctors or {}), *args, **kwargs)

    def refresh(self) -> "RankingSearcher":
        if self.up_to_date() and not self.is_closed:
            return self
        self.close()
        return type(self)(open_reader(self._ix), self.weighting, self.stages, True, self._ix)

    def _check_rank(self, text: object, limit: object) -> None:
        if not isinstance(text, str):
            raise TypeError(f"rank() takes plain text, not {type(text).__name__}. Try search().")
        if len(text) > MAX_TEXT:
            raise LimitError(f"The text has {len(text):,} characters; the limit is {MAX_TEXT:,}.")
        if limit is not None:
            check_count("limit", limit)

    def _analysis(self, field: str) -> _Analyse:
        self.statistics.field_type(field)
        kind = self.schema[field]
        if kind.format is None:
            raise InputError(f"Field {field!r} is not indexed, so it cannot be searched.")
        # The function holds the field type, so that its id is not used again.
        analyse = self.statistics.memo.of(("analysis", id(kind)), lambda: text_to_terms(kind))
        self._analyses[field] = analyse
        return analyse
