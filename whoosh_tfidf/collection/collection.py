"""Search with no knowledge of Whoosh."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from whoosh.index import FileIndex

from whoosh_tfidf.backends.folder.batch import Batch
from whoosh_tfidf.backends.folder.documents import categories_of
from whoosh_tfidf.backends.folder.marker import create_folder
from whoosh_tfidf.backends.folder.schema import TEXT
from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.backends.folder.snippets import snippets_of
from whoosh_tfidf.backends.folder.store import Store
from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.checks import check_count
from whoosh_tfidf.collection.facets import category_counts
from whoosh_tfidf.collection.rankings import DEFAULT, RankingChoice, RerankerChoice, resolve
from whoosh_tfidf.collection.retrieval import Retrieval
from whoosh_tfidf.collection.suggestions import completions, corrected
from whoosh_tfidf.errors import ClosedError, DocumentError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.searcher import RankingSearcher, open_searcher

if TYPE_CHECKING:
    from whoosh_tfidf.backends.folder.miner import Miner
    from whoosh_tfidf.mining.similarity import Similarity

Id = str | int
Categories = str | Iterable[str] | None


class Collection:
    """Documents in a folder. Threads may share one, and each call sees the latest commit."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._opened = Store(self.path)
        self._snapshot: Snapshot | None = None
        self._closed = False

    @classmethod
    def create(
        cls, path: str | PathLike[str], language: str = "en", exist_ok: bool = False
    ) -> Self:
        """Make one in a new or empty folder. `exist_ok` opens one that is there, as it is."""
        create_folder(Path(path), language, exist_ok)
        return cls(path)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """An index holds pickles, so open only those that you trust."""
        return cls(path)

    @property
    def language(self) -> str:
        return self._opened.language

    @property
    def index(self) -> FileIndex:
        """The Whoosh index."""
        return self._store.index

    @property
    def _store(self) -> Store:
        if self._closed:
            raise ClosedError("This collection is closed. Open it again with Collection.open().")
        return self._opened

    def searcher(self) -> RankingSearcher:
        """A Whoosh searcher on the latest commit, with the default ranking."""
        return open_searcher(self.index, *resolve())

    def snapshot(self) -> Snapshot:
        """The latest commit, for calls that must all see the same one."""
        reader, snapshot = self._store.reader(), self._snapshot
        if snapshot is None or snapshot.statistics is not statistics_of(reader):
            snapshot = self._snapshot = Snapshot(RankingSearcher(reader, resolve()[0]))
        return snapshot

    def batch(self, timeout: float = 30) -> Batch:
        """One atomic commit, as a `with` block. It waits `timeout` seconds for another writer."""
        return self._store.batch(timeout)

    def manifest(self) -> Any:
        """The `batch.manifest` of the latest commit. It waits for no writer."""
        return self._store.manifest()

    def copy(self, target: str | PathLike[str], replace: bool = False) -> None:
        """Copy the latest commit to a folder, without deleted text, while others go on writing.

        `replace=True` swaps the content of a collection that is there, in one commit.
        """
        self._store.copy(Path(target), replace)

    def compact(self) -> None:
        """Remove the text of deleted documents from the disk."""
        self._store.compact()

    def add(self, documents: Iterable[Mapping[str, Any]]) -> int:
        """Add all of the documents or none, each in place of any with its id, and count them."""
        if isinstance(documents, Mapping):
            documents = [documents]
        if isinstance(documents, str | bytes) or not isinstance(documents, Iterable):
            raise DocumentError(f"add() takes a list of dicts, not {type(documents).__name__}.")
        count = 0
        with self.batch() as batch:
            for document in documents:
                batch.add(document)
                count += 1
        return count

    def delete(self, *ids: Id | Iterable[Id]) -> int:
        """Delete by ids, or by a list of them. Counts the documents that were there."""
        each: list[Any] = []
        for given in ids:
            several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
            each += given if several else [given]  # type: ignore[arg-type]
        with self.batch() as batch:
            return sum(map(batch.delete, each))

    def get(self, id: Id) -> dict[str, Any]:
        """The document as it was added."""
        snapshot = self.snapshot()
        return snapshot.document(snapshot.docnum(id))

    def search(
        self,
        text: str,
        limit: int = 10,
        offset: int = 0,
        category: Categories = None,
        ranking: RankingChoice = None,
        snippets: bool = True,
        expand: bool = False,
        reranker: RerankerChoice = DEFAULT,
    ) -> Page:
        """Any word matches, with "phrases", +required, -excluded, prefix* and title:word.

        `expand` adds the words that mark the best hits to the query.
        """
        check_count("limit", limit, 0)
        check_count("offset", offset, 0)
        snapshot = self.snapshot()
        found = Retrieval(snapshot, text, *resolve(ranking, reranker), _names(category), expand)
        total, facets = found.counts()
        hits = []
        if limit and offset < total:
            best = found.best(min(offset + limit, total))
            docnums, scores = best.docnums[offset:].tolist(), best.scores[offset:].tolist()
            shown = [snippets_of(snapshot, docnums, found.query.marks)] if snippets else []
            hits = list(map(snapshot.hit, docnums, scores, *shown))
        unknown = found.query.unknown
        suggest = partial(corrected, text, unknown, snapshot.vocabulary) if unknown else None
        return Page(hits, total, facets, suggest)

    def explain(
        self,
        text: str,
        id: Id,
        ranking: RankingChoice = None,
        *,
        category: Categories = None,
        expand: bool = False,
        reranker: RerankerChoice = DEFAULT,
    ) -> Explanation:
        """How a document gets the score that `search` gives it with the same options."""
        snapshot = self.snapshot()
        docnum = snapshot.docnum(id)
        found = Retrieval(snapshot, text, *resolve(ranking, reranker), _names(category), expand)
        return found.explain(docnum)

    def complete(self, prefix_text: str, limit: int = 8) -> list[str]:
        """The text with its last word finished, commonest first."""
        check_count("limit", limit, 0)
        return completions(self.snapshot(), prefix_text, limit)

    def similarity(self, a: str, b: str) -> "Similarity":
        """How alike two texts are in words and word order, from 0 to 1."""
        return self._miner().similarity(a, b)

    def similar(
        self,
        id_or_text: Id | None = None,
        *,
        id: Id | None = None,
        text: str | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """The documents nearest to a document or a text. A string that is no id is a text."""
        return self._miner().similar(id_or_text, id, text, limit)

    def keywords(
        self,
        id_or_text: Id | None = None,
        *,
        id: Id | None = None,
        text: str | None = None,
        limit: int = 10,
    ) -> list[tuple[str, float]]:
        """The words that best describe a document or a text, with their weights."""
        return self._miner().keywords(id_or_text, id, text, limit)

    def category_keywords(self, limit: int = 10) -> dict[str, list[tuple[str, float]]]:
        """The words that best mark each category, with their weights."""
        return self._miner().category_keywords(limit)

    def classify(self, text: str, method: str | None = None) -> list[tuple[str, float]]:
        """Every category with its score, best first. `method` is "ridge" or "markov"."""
        return self.classify_many([text], method)[0]

    def classify_many(
        self, texts: Iterable[str], method: str | None = None
    ) -> list[list[tuple[str, float]]]:
        """`classify` for each text, and much faster than one at a time."""
        return self._miner().classify(texts, method)

    def categories(self) -> dict[str, int]:
        """The number of documents in each category, largest first."""
        statistics = self.snapshot().statistics
        return category_counts(statistics, statistics.live.nonzero()[0])

    def info(self) -> dict[str, Any]:
        statistics = self.snapshot().statistics
        return {
            "path": str(self.path),
            "language": self.language,
            "documents": statistics.doc_count,
            "words": int(statistics.field(TEXT).length[statistics.live].sum()),
            "categories": self.categories(),
            "segments": len(statistics.segments),
            **self._store.info(),
        }

    def close(self) -> None:
        """Unmap the files. Pages that were returned stay usable."""
        self._closed, self._snapshot = True, None
        self._opened.close()

    def _miner(self) -> "Miner":
        from whoosh_tfidf.backends.folder.miner import Miner

        return Miner(self.snapshot())

    def __len__(self) -> int:
        return self.snapshot().statistics.doc_count

    def __bool__(self) -> bool:
        return True

    def __contains__(self, id: Any) -> bool:
        snapshot = self.snapshot()
        with suppress(ValueError):  # What cannot be an id is not among them.
            return snapshot.find(id) is not None
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {str(self.path)!r}, language {self.language!r}>"


def _names(category: Categories) -> list[str]:
    several = isinstance(category, Iterable) and not isinstance(category, str | bytes)
    return categories_of(list(category) if several else category)  # type: ignore[arg-type]
