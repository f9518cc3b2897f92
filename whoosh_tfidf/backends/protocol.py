"""What `Collection` asks of the place that keeps its documents.

Everything that crosses here is plain data, so that a back end could also be a cluster.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Protocol

from whoosh_tfidf.backends.page import Page
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.query.rewriting import request_for, with_options
from whoosh_tfidf.query.suggestions import Unknown, unknown_words
from whoosh_tfidf.query.syntax import parse
from whoosh_tfidf.stages.stage import Stage


class Reading(NamedTuple):
    """What a search box's text asks for."""

    request: Request
    unknown: list[Unknown]


class Snapshot(Protocol):
    """One commit. It never changes, and threads share it."""

    @property
    def lexicon(self) -> Lexicon:
        _unsupported("Expanding or completing a query")

    def read(self, text: str, model: Any, stages: tuple[Stage, ...]) -> Reading:
        lexicon = self.lexicon
        clauses = with_options(parse(text, lexicon.analyzer), lexicon)
        request = request_for(text, clauses, lexicon, model, stages)
        return Reading(request, unknown_words(clauses, lexicon))

    def search(self, request: Request, offset: int, limit: int, snippets: bool) -> Page: ...

    def explain(self, request: Request, id: str) -> Explanation | None:
        """None if the document is no hit."""

    def best_texts(self, request: Request, limit: int) -> list[tuple[str, float]]:
        """The searched text of each of the best hits, with its score."""
        _unsupported("Expanding a query")

    def document(self, id: str) -> dict[str, Any]:
        """As it was added. An id that is not there raises `UnknownDocumentError`."""
        _unsupported("Getting a document")

    def __contains__(self, id: str) -> bool:
        return id in self.ids()

    def ids(self) -> Iterable[str]: ...

    def __len__(self) -> int: ...

    def categories(self) -> dict[str, int]:
        _unsupported("Listing categories")

    def info(self) -> dict[str, Any]: ...

    def miner(self) -> Any:
        _unsupported("Similarity, keywords and classification")


class Changes(Protocol):
    """Changes that become visible together."""

    manifest: Any

    def add(self, document: Any) -> None: ...

    def delete(self, id: str | int) -> bool: ...


class Backend(Protocol):
    """What one cannot do raises an error that says so."""

    @property
    def language(self) -> str: ...

    def snapshot(self) -> Snapshot:
        """The latest commit."""

    def batch(self, timeout: float) -> AbstractContextManager[Changes]:
        _unsupported("Writing")

    def manifest(self) -> Any:
        return None

    def copy(self, target: Path, replace: bool) -> None:
        _unsupported("Copying")

    def compact(self) -> None:
        _unsupported("Compacting")

    def info(self) -> dict[str, Any]: ...

    def close(self) -> None: ...

    @property
    def index(self) -> Any:
        _unsupported("Whoosh's own interface")

    def searcher(self) -> Any:
        _unsupported("Whoosh's own interface")


def _unsupported(what: str) -> NoReturn:
    raise InputError(
        f"{what} needs an index that `whoosh-tfidf index` or `Collection.create` made."
    )
