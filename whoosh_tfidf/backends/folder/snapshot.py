"""One commit of a collection's folder: its documents by number, and searches over them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from whoosh_tfidf.backends import protocol
from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.folder.lexicon import FolderLexicon
from whoosh_tfidf.backends.folder.schema import CATEGORY, TEXT
from whoosh_tfidf.backends.folder.snippets import snippets_of
from whoosh_tfidf.backends.page import Page
from whoosh_tfidf.engine.grouping import count_groups
from whoosh_tfidf.engine.keys import by_labels
from whoosh_tfidf.engine.matching import Seams
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.searcher import RankingSearcher


class CollectionSearcher(RankingSearcher):
    """It knows where each document's text ends and its title starts."""

    @cached_property
    def contents(self) -> Contents:
        return Contents(self.statistics)

    @property
    def seams(self) -> Seams:  # type: ignore[override]
        return {TEXT: self.contents.word_counts}


class FolderSnapshot(protocol.Snapshot):
    def __init__(self, searcher: CollectionSearcher) -> None:
        self.statistics, self._contents = searcher.statistics, searcher.contents
        self._searcher, self._matcher = searcher, searcher.matcher()
        self._lexicon = FolderLexicon(self._matcher, self._contents)

    @property
    def lexicon(self) -> FolderLexicon:
        return self._lexicon

    def search(self, request: Request, offset: int, limit: int, snippets: bool) -> Page:
        search = self._search(request)
        total = len(search.docnums())
        facets = count_groups(by_labels(self.statistics.labels(CATEGORY), search.docnums(CATEGORY)))
        if not limit or offset >= total:
            return Page([], total, facets)
        docnums, scores = zip(*search.best(min(offset + limit, total))[offset:], strict=True)
        shown = [snippets_of(search, self._contents, docnums)] if snippets else []
        return Page(list(map(self._contents.hit, docnums, scores, *shown)), total, facets)

    def explain(self, request: Request, id: str) -> Explanation | None:
        return self._search(request).explain(self._contents.docnum(id))

    def best_texts(self, request: Request, limit: int) -> list[tuple[str, float]]:
        best = self._search(request).best(limit)
        return [(self._contents.indexed_text(docnum), score) for docnum, score in best]

    def document(self, id: str) -> dict[str, Any]:
        return self._contents.document(self._contents.docnum(id))

    def __contains__(self, id: str) -> bool:
        return self._contents.find(id) is not None

    def ids(self) -> Iterator[str]:
        return self._contents.ids()

    def __len__(self) -> int:
        return self.statistics.doc_count

    def categories(self) -> dict[str, int]:
        labels = self.statistics.labels(CATEGORY)
        return count_groups(by_labels(labels, self.statistics.live.nonzero()[0]))

    def info(self) -> dict[str, Any]:
        return {
            "language": self._lexicon.analyzer.language,
            "documents": len(self),
            "words": self._lexicon.word_count,
            "categories": self.categories(),
            "segments": len(self.statistics.segments),
        }

    def miner(self) -> Any:
        from whoosh_tfidf.backends.folder.miner import Miner  # It loads scipy.

        return Miner(self._contents, self._lexicon)

    def _search(self, request: Request) -> Search:
        return Search(self._matcher.under(request.model), request, self._contents.document)
