"""One commit of a collection's folder: its documents by number, and searches over them."""

import weakref
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.backends import protocol
from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.folder.facets import FolderFacet
from whoosh_tfidf.backends.folder.lexicon import FolderLexicon
from whoosh_tfidf.backends.folder.schema import CATEGORY, TEXT
from whoosh_tfidf.backends.folder.settings import synonyms_of
from whoosh_tfidf.backends.folder.snippets import snippets_of
from whoosh_tfidf.backends.page import Page
from whoosh_tfidf.engine.matching import Matcher, Seams
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.query.fields import BODY, Fields
from whoosh_tfidf.query.request import Condition, Request
from whoosh_tfidf.query.synonyms import Synonyms
from whoosh_tfidf.query.tree import EVERYTHING, Boolean
from whoosh_tfidf.searcher import RankingSearcher
from whoosh_tfidf.weighting.base import Weighting, scorer_of
from whoosh_tfidf.weighting.scorer import FieldScorer

_VIEWS = 16  # Restricted views that stay open with what they have worked out.


class CollectionSearcher(RankingSearcher):
    """It knows where each document's text ends and its title starts."""

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.statistics)

    @property
    def seams(self) -> Seams:  # type: ignore[override]
        return _seams(self.contents)


class FolderSnapshot(protocol.Snapshot):
    searcher: CollectionSearcher | None = None  # Whoosh's own models need it to live on.

    def __init__(self, matcher: Matcher, contents: Contents, synonyms: Synonyms) -> None:
        self.statistics, self._matcher, self._contents = matcher.index, matcher, contents
        self._lexicon = FolderLexicon(matcher, contents, synonyms)
        self._views = lru_cache(_VIEWS)(partial(_open_view, matcher, contents, synonyms))

    @property
    def fields(self) -> Fields:
        return self._contents.fields

    @property
    def lexicon(self) -> FolderLexicon:
        return self._lexicon

    def restricted(self, conditions: tuple[Condition, ...]) -> "FolderSnapshot":
        return self._views(conditions)

    def search(self, request: Request, offset: int, limit: int, snippets: bool) -> Page:
        search = self._search(request)
        total = len(search.docnums())
        counted = {}
        for name in request.facets:
            field = self.fields.valued[name]
            counted[name] = FolderFacet(self.statistics, field, search.docnums(field.key))
        hits, categories = [], self._categories(search.docnums(CATEGORY))
        if limit and offset < total:
            docnums, scores = zip(*search.page(min(offset + limit, total))[offset:], strict=True)
            shown = [snippets_of(search, self._contents, docnums)] if snippets else []
            hits = list(map(self._contents.hit, docnums, scores, *shown))
        return Page(hits, total, categories, None, counted)

    def explain(self, request: Request, id: str) -> Explanation | None:
        return self._search(request).explain(self._contents.docnum(id))

    def best_texts(self, request: Request, limit: int) -> list[tuple[str, float]]:
        best = self._search(request).best(limit)
        return [(self._contents.indexed_text(docnum), score) for docnum, score in best]

    def document(self, id: str) -> dict[str, Any]:
        return self._contents.document(self._contents.docnum(id))

    def documents(self) -> Iterator[dict[str, Any]]:
        return map(self._contents.document, self.statistics.live.nonzero()[0].tolist())

    def __contains__(self, id: str) -> bool:
        return self._contents.find(id) is not None

    def ids(self) -> Iterator[str]:
        return self._contents.ids()

    def __len__(self) -> int:
        return self.statistics.doc_count

    def categories(self) -> dict[str, int]:
        return self._categories(self.statistics.live.nonzero()[0])

    def info(self) -> dict[str, Any]:
        return {
            "language": self._lexicon.analyzer.language,
            "documents": len(self),
            "words": self._lexicon.word_count,
            "categories": self.categories(),
        }

    def miner(self) -> protocol.Miner:
        from whoosh_tfidf.backends.folder.miner import FolderMiner  # It loads scipy.

        return FolderMiner(self._contents, self._lexicon)

    def _categories(self, docnums: Ints) -> dict[str, int]:
        if not self.statistics.whole.field(CATEGORY).total_length:
            return {}
        return FolderFacet(self.statistics, self.fields.valued[CATEGORY], docnums).counts

    def _search(self, request: Request) -> Search:
        return Search(self._matcher.under(request.model), request, self._contents.document)


def open_snapshot(searcher: CollectionSearcher) -> FolderSnapshot:
    synonyms = synonyms_of(searcher.statistics.schema)
    snapshot = FolderSnapshot(searcher.matcher(), searcher.contents, synonyms)
    snapshot.searcher = searcher
    return snapshot


def _open_view(
    whole: Matcher, contents: Contents, synonyms: Synonyms, conditions: tuple[Condition, ...]
) -> FolderSnapshot:
    """All that is outside counts as deleted, so no statistic can know of it."""
    kept = whole.unscored.mask(Boolean((EVERYTHING, *[node for node, _ in conditions])))
    statistics = whole.index.narrowed(kept)
    matcher = Matcher(statistics, whole.model, _scorer_in_view, _seams(contents))
    view = FolderSnapshot(matcher, contents.narrowed(statistics), synonyms)
    weakref.finalize(view, statistics.release)
    return view


def _scorer_in_view(field: FieldStatistics, model: Any) -> FieldScorer:
    if not isinstance(model, Weighting) or type(model).scorer is not Weighting.scorer:
        raise InputError(
            f"{type(model).__name__} takes its statistics from the whole index, so a restricted"
            " view cannot use it. Use a Weighting, such as Bm25()."
        )
    return scorer_of(field, model)


def _seams(contents: Contents) -> Seams:
    return {TEXT: contents.word_counts, BODY: contents.word_counts}
