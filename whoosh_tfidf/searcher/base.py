"""What collectors and facets need of our searcher."""

from types import MappingProxyType
from typing import Any

from whoosh import query
from whoosh.index import FileIndex
from whoosh.reading import IndexReader
from whoosh.searching import Searcher

from whoosh_tfidf.arrays import Mask
from whoosh_tfidf.engine.matching import Matcher, Seams
from whoosh_tfidf.errors import check_open
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.searcher.scorers import matcher_for
from whoosh_tfidf.searcher.translation import Translator
from whoosh_tfidf.stages.stage import Stage


class EngineSearcher(Searcher):
    """A Whoosh searcher that has the engine's view of its commit."""

    seams: Seams = MappingProxyType({})

    def __init__(
        self,
        reader: IndexReader,
        weighting: Any,
        stages: tuple[Stage, ...] = (),
        closereader: bool = True,
        fromindex: FileIndex | None = None,
    ) -> None:
        super().__init__(reader, weighting, closereader, fromindex)
        self.stages = stages
        self.statistics = statistics_of(reader)
        self._matcher: Matcher | None = None

    def matcher(self) -> Matcher:
        """Under the searcher's model, which Whoosh lets a program replace."""
        if self._matcher is None or self._matcher.model is not self.weighting:
            check_open(self)
            self._matcher = matcher_for(self, self.weighting, self.seams)
        return self._matcher

    def mask(self, q: query.Query) -> Mask:
        """True for each document that a query matches."""
        matcher = self.matcher()
        return matcher.unscored.mask(Translator(self, matcher).node(q, None))

    def close(self) -> None:
        if not self.is_closed:
            super().close()
        self._matcher = None

    def _subsearcher(self, reader: IndexReader) -> Searcher:
        return Searcher(reader, self.weighting, fromindex=self._ix, parent=self)
