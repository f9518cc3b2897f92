"""Search with no knowledge of Whoosh."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from whoosh_tfidf.backends.folder.backend import FolderBackend
from whoosh_tfidf.backends.folder.marker import create_folder
from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.backends.protocol import Backend, Changes, Id, Snapshot
from whoosh_tfidf.backends.restricted import RestrictedBackend
from whoosh_tfidf.checks import check_count
from whoosh_tfidf.collection.frames import documents_in
from whoosh_tfidf.collection.requests import Names, Where, read_request
from whoosh_tfidf.errors import ClosedError, InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.fields import ID, Declaration, Fields
from whoosh_tfidf.query.filters import conditions_of
from whoosh_tfidf.query.suggestions import completions, corrected
from whoosh_tfidf.query.values import id_of, is_absent, listed
from whoosh_tfidf.searcher.rankings import DEFAULT, RankingChoice, RerankerChoice

if TYPE_CHECKING:
    from whoosh.index import FileIndex

    from whoosh_tfidf.mining.similarity import Similarity
    from whoosh_tfidf.searcher import RankingSearcher


class Collection:
    """Documents in a folder. Threads may share one, and each call sees the latest commit."""

    def __init__(self, path: str | PathLike[str], backend: Backend | None = None) -> None:
        self.path = Path(path)
        self._opened: Backend = backend or FolderBackend(self.path)
        self._closed = False

    @classmethod
    def create(
        cls,
        path: str | PathLike[str],
        language: str = "en",
        exist_ok: bool = False,
        fields: Mapping[str, Declaration] | None = None,
    ) -> Self:
        """Make one in a new or empty folder.

        `exist_ok` opens one that is there, and declares any of the `fields` that it lacks.
        """
        declared = Fields({}).extended({} if fields is None else fields)
        create_folder(Path(path), language, exist_ok, declared)
        collection = cls(path)
        if fields:
            collection.declare(fields)
        return collection

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """An index holds pickles, so open only those that you trust."""
        return cls(path)

    @property
    def language(self) -> str:
        return self._opened.language

    @property
    def fields(self) -> dict[str, Declaration]:
        """The declared fields, each with its type or its `Text`."""
        return dict(self.snapshot().fields.declared)

    @property
    def index(self) -> "FileIndex":
        """The Whoosh index."""
        return self._backend.index

    @property
    def _backend(self) -> Backend:
        if self._closed:
            raise ClosedError("This collection is closed. Open it again with Collection.open().")
        return self._opened

    def searcher(self) -> "RankingSearcher":
        """A Whoosh searcher on the latest commit, with the default ranking."""
        return self._backend.searcher()

    def snapshot(self) -> Snapshot:
        """The latest commit, for calls that must all see the same one."""
        return self._backend.snapshot()

    def batch(self, timeout: float = 30) -> AbstractContextManager[Changes]:
        """One atomic commit, as a `with` block. It waits `timeout` seconds for another writer."""
        return self._backend.batch(timeout)

    def manifest(self) -> Any:
        """The `batch.manifest` of the latest commit. It waits for no writer."""
        return self._backend.manifest()

    def copy(self, target: str | PathLike[str], replace: bool = False) -> None:
        """Copy the latest commit to a folder, without deleted text, while others go on writing.

        `replace=True` swaps the content of a collection that is there, in one commit.
        """
        self._backend.copy(Path(target), replace)

    def compact(self) -> None:
        """Remove the text of deleted documents from the disk."""
        self._backend.compact()

    def declare(self, fields: Mapping[str, Declaration]) -> None:
        """Declare further fields. It indexes all documents anew, in one commit."""
        self._backend.declare(fields)

    def set_synonyms(self, groups: Iterable[Iterable[str]]) -> None:
        """Lists of words or phrases that stand for each other, in place of any set before."""
        self._backend.set_synonyms(groups)

    def restricted(self, where: Where) -> Self:
        """A read-only view that behaves as if only the matching documents had been added."""
        conditions = conditions_of(where, self.snapshot().fields)
        return type(self)(self.path, RestrictedBackend(self.snapshot, conditions, self.language))

    def add(self, documents: Iterable[Mapping[str, Any]] | Any) -> int:
        """Add dicts or a frame's rows, all or none, each in place of any with its id."""
        documents = documents_in(documents)
        count = 0
        with self.batch() as batch:
            for document in documents:
                batch.add(document)
                count += 1
        return count

    def update(self, id: Id, /, **changes: Any) -> None:
        """Change some fields of a document. None removes one."""
        if id_of(changes.pop(ID, id)) != id_of(id):
            raise InputError("An id cannot change. Delete the document, and add it again.")
        with self.batch() as batch:  # With the lock held, no other change can come between.
            document = self.get(id) | changes
            for name in changes:
                if is_absent(document[name]):
                    del document[name]
            batch.add(document)

    def delete(self, *ids: Id | Iterable[Id], where: Where | None = None) -> int:
        """Delete by ids, by a list of them, or by `where`. Counts the documents that were there."""
        if where is not None and (ids or not where):
            raise InputError("Give delete() either ids, or a `where` that has a condition.")
        each: Iterable[Any] = [id for given in ids for id in listed(given)]
        with self.batch() as batch:
            if where is not None:
                each = self.restricted(where).snapshot().ids()
            return sum(map(batch.delete, each))

    def get(self, id: Id) -> dict[str, Any]:
        """The document as it was added."""
        return self.snapshot().document(id_of(id))

    def search(
        self,
        text: str,
        limit: int = 10,
        offset: int = 0,
        category: Names = None,
        ranking: RankingChoice = None,
        snippets: bool = True,
        expand: bool = False,
        reranker: RerankerChoice = DEFAULT,
        *,
        where: Where | None = None,
        sort: Names = None,
        facets: Names = None,
        match: str = "any",
        syntax: bool = True,
    ) -> Page:
        """Any word matches, with "phrases", +required, -excluded, prefix* and title:word.

        `expand` adds the words that mark the best hits to the query. With `where`, `category`,
        `sort` or `facets`, an empty text matches every document.
        """
        check_count("limit", limit, 0)
        check_count("offset", offset, 0)
        snapshot = self.snapshot()
        request, unknown = read_request(
            snapshot, text, ranking, reranker, expand, match, syntax, category, where, sort, facets
        )
        page = snapshot.search(request, offset, limit, snippets)
        suggest = partial(corrected, text, unknown, snapshot.lexicon) if unknown else None
        return Page(page.hits, page.total, page.facets, suggest, page.field_facets)

    def explain(
        self,
        text: str,
        id: Id,
        ranking: RankingChoice = None,
        *,
        category: Names = None,
        expand: bool = False,
        reranker: RerankerChoice = DEFAULT,
        where: Where | None = None,
        match: str = "any",
        syntax: bool = True,
    ) -> Explanation:
        """How a document gets the score that `search` gives it with the same options."""
        snapshot = self.snapshot()
        request, _ = read_request(
            snapshot, text, ranking, reranker, expand, match, syntax, category, where
        )
        no_match = Explanation(0.0, "no match: the document is not a result of this query")
        return snapshot.explain(request, id_of(id)) or no_match

    def complete(self, prefix_text: str, limit: int = 8) -> list[str]:
        """The text with its last word finished, commonest first."""
        check_count("limit", limit, 0)
        return completions(prefix_text, self.snapshot().lexicon, limit)

    def similarity(self, a: str, b: str) -> "Similarity":
        """How alike two texts are in words and word order, from 0 to 1."""
        return self.snapshot().miner().similarity(a, b)

    def similar(
        self,
        id_or_text: Id | None = None,
        *,
        id: Id | None = None,
        text: str | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """The documents nearest to a document or a text. A string that is no id is a text."""
        return self.snapshot().miner().similar(id_or_text, id, text, limit)

    def keywords(
        self,
        id_or_text: Id | None = None,
        *,
        id: Id | None = None,
        text: str | None = None,
        limit: int = 10,
    ) -> list[tuple[str, float]]:
        """The words that best describe a document or a text, with their weights."""
        return self.snapshot().miner().keywords(id_or_text, id, text, limit)

    def category_keywords(self, limit: int = 10) -> dict[str, list[tuple[str, float]]]:
        """The words that best mark each category, with their weights."""
        return self.snapshot().miner().category_keywords(limit)

    def classify(self, text: str, method: str | None = None) -> list[tuple[str, float]]:
        """Every category with its score, best first. `method` is "ridge" or "markov"."""
        return self.classify_many([text], method)[0]

    def classify_many(
        self, texts: Iterable[str], method: str | None = None
    ) -> list[list[tuple[str, float]]]:
        """`classify` for each text, and much faster than one at a time."""
        return self.snapshot().miner().classify(texts, method)

    def categories(self) -> dict[str, int]:
        """The number of documents in each category, largest first."""
        return self.snapshot().categories()

    def info(self) -> dict[str, Any]:
        return {"path": str(self.path)} | self.snapshot().info() | self._backend.info()

    def close(self) -> None:
        """Unmap the files. Pages that were returned stay usable."""
        self._closed = True
        self._opened.close()

    def __len__(self) -> int:
        return len(self.snapshot())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The documents of the latest commit, oldest first."""
        return self.snapshot().documents()

    def __bool__(self) -> bool:
        return True

    def __contains__(self, id: Any) -> bool:
        snapshot = self.snapshot()
        with suppress(ValueError):  # What cannot be an id is not among them.
            return id_of(id) in snapshot
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Collection {str(self.path)!r}, language {self.language!r}>"
