"""A django-haystack engine: its Whoosh backend, with exact and fast ranking.

HAYSTACK_CONNECTIONS = {
    "default": {"ENGINE": "whoosh_tfidf.integrations.haystack.RankingEngine", "PATH": ...}
}
"""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from haystack.backends.whoosh_backend import WhooshEngine, WhooshSearchBackend, WhooshSearchQuery
from whoosh import query
from whoosh.searching import ResultsPage

from whoosh_tfidf.errors import UnknownFieldError
from whoosh_tfidf.index.registry import open_reader, release
from whoosh_tfidf.searcher import RankingSearcher, with_ranking
from whoosh_tfidf.searcher.rankings import DEFAULT, resolve


class RankingBackend(WhooshSearchBackend):
    index: Any

    def __init__(self, connection_alias: str, **options: Any) -> None:
        super().__init__(connection_alias, **options)
        try:
            self.weighting, self.stages = resolve(
                options.get("RANKING"),
                options.get("RERANKER", DEFAULT),
                options.get("CATEGORY_FIELD", "category"),
            )
        except ValueError as error:
            raise self._misconfigured(error) from None

    def setup(self) -> None:
        super().setup()
        stock = self.index
        ranked = with_ranking(stock, self.weighting, self.stages)
        try:
            ranked.searcher().close()
        except UnknownFieldError as error:  # In a search, haystack would turn it into no hits.
            self.setup_complete = False
            raise self._misconfigured(f"{error} Name one as CATEGORY_FIELD.") from None
        ranked.searcher = lambda weighting=self.weighting: _Searcher(
            open_reader(stock), weighting, self.stages, fromindex=stock
        )
        # Haystack counts before each search, for which Whoosh would open every segment again.
        ranked.doc_count = lambda: open_reader(stock).doc_count()
        self.index = ranked

    def delete_index(self) -> None:
        release(self.index)
        super().delete_index()

    def search(self, query_string: str, **options: Any) -> dict[str, Any]:
        return _sliced(super().search, query_string, **options)

    def more_like_this(self, model_instance: Any, *args: Any, **options: Any) -> dict[str, Any]:
        return _sliced(super().more_like_this, model_instance, *args, **options)

    def _misconfigured(self, cause: object) -> Exception:
        return ImproperlyConfigured(f"HAYSTACK_CONNECTIONS[{self.connection_alias!r}]: {cause}")


class RankingQuery(WhooshSearchQuery):
    def run_mlt(self, **options: Any) -> None:
        # Haystack leaves the slice out, and so fetches every hit and starts each page at the first.
        super().run_mlt(start_offset=self.start_offset, end_offset=self.end_offset, **options)


class RankingEngine(WhooshEngine):
    backend = RankingBackend
    query = RankingQuery


def _sliced(
    search: Callable[..., dict[str, Any]],
    *args: Any,
    start_offset: int = 0,
    end_offset: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Haystack rounds a slice to a page of its own length, and so gives hits 18 to 20 for [20:23].

    This asks it for the shortest page that holds the slice, and cuts the slice from that.
    """
    start, first, last = start_offset or 0, 0, None
    if end_offset is not None:
        end = max(end_offset, start + 1)
        length = next(n for n in range(end - start, end + 1) if start // n == (end - 1) // n)
        first = start - start % length
        last = first + length
    found = search(*args, start_offset=first, end_offset=last, **options)
    stop = None if end_offset is None else end_offset - first
    return found | {"results": found["results"][start - first : stop]}


class _Narrowing:
    """Stands in for the results of a narrowing query, of which haystack needs no scores."""

    def __init__(self, searcher: RankingSearcher, q: query.Query) -> None:
        self._searcher, self.query = searcher, q

    def __len__(self) -> int:
        return int(self._searcher.mask(self.query).sum())

    def __bool__(self) -> bool:
        """Haystack would drop the narrowings so far if they had nothing in common."""
        return True

    def docs(self) -> set[int]:
        return set(self._searcher.docs_for_query(self.query))

    def filter(self, other: "_Narrowing") -> None:
        self.query = query.And([self.query, other.query])


class _Searcher(RankingSearcher):
    def search(self, q: query.Query, **kwargs: Any) -> Any:
        if kwargs == {"limit": None}:  # How haystack narrows, at least once in every search.
            return _Narrowing(self, q)
        return super().search(q, **kwargs)

    def search_page(self, *args: Any, **kwargs: Any) -> ResultsPage:
        if isinstance(narrowing := kwargs.get("filter"), _Narrowing):
            kwargs["filter"] = narrowing.query
        return super().search_page(*args, **kwargs)

    def more_like(self, *args: Any, **kwargs: Any) -> Any:
        # Key terms have no order to re-rank by. Haystack narrows afterwards, so it needs every hit.
        self.stages = ()
        return super().more_like(*args, **kwargs | {"top": None})
