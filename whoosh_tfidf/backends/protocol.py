"""What `Collection` asks of the place that keeps its documents.

Everything that crosses here is plain data, so that a back end could also be a cluster.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol
from uuid import UUID

from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.fields import Fields
from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.request import Condition, Request
from whoosh_tfidf.query.rewriting import request_for, with_options, with_synonyms
from whoosh_tfidf.query.suggestions import Unknown, unknown_words
from whoosh_tfidf.query.syntax import parse, parse_plain
from whoosh_tfidf.stages.stage import Stage

if TYPE_CHECKING:
    from whoosh_tfidf.mining.similarity import Similarity

Id = str | int | UUID
Weighted = list[tuple[str, float]]


class Reading(NamedTuple):
    """What a search box's text asks for."""

    request: Request
    unknown: list[Unknown]


class Miner(Protocol):
    """`either` is an id or, if no document has that id, a text."""

    def similarity(self, a: str, b: str) -> "Similarity": ...

    def similar(
        self, either: Id | None, id: Id | None, text: str | None, limit: int
    ) -> list[Hit]: ...

    def keywords(
        self, either: Id | None, id: Id | None, text: str | None, limit: int
    ) -> Weighted: ...

    def category_keywords(self, limit: int) -> dict[str, Weighted]: ...

    def classify(self, texts: Iterable[str], method: str | None) -> list[Weighted]: ...


class Snapshot(Protocol):
    """One commit. It never changes, and threads share it."""

    @property
    def lexicon(self) -> Lexicon:
        unsupported("Expanding or completing a query")

    @property
    def fields(self) -> Fields:
        return Fields({}, built_in=False)

    def restricted(self, conditions: tuple[Condition, ...]) -> "Snapshot":
        """As if the documents that fail a condition had never been added."""
        unsupported("Restricting")

    def read(
        self, text: str, model: Any, stages: tuple[Stage, ...], needs_all: bool, syntax: bool
    ) -> Reading:
        lexicon = self.lexicon
        if syntax:
            clauses = parse(text, lexicon.analyzer, lexicon.fields.in_search_box)
        else:
            clauses = parse_plain(text, lexicon.analyzer)
        clauses = with_synonyms(with_options(clauses, lexicon), lexicon)
        request = request_for(text, clauses, lexicon, model, stages, needs_all)
        return Reading(request, unknown_words(clauses, lexicon))

    def search(self, request: Request, offset: int, limit: int, snippets: bool) -> Page: ...

    def explain(self, request: Request, id: str) -> Explanation | None:
        """None if the document is no hit."""

    def best_texts(self, request: Request, limit: int) -> list[tuple[str, float]]:
        """The searched text of each of the best hits, with its score."""
        unsupported("Expanding a query")

    def document(self, id: str) -> dict[str, Any]:
        """As it was added. An id that is not there raises `UnknownDocumentError`."""
        unsupported("Getting a document")

    def documents(self) -> Iterator[dict[str, Any]]:
        """In the order in which they were last added."""
        unsupported("Listing documents")

    def __contains__(self, id: str) -> bool:
        return id in self.ids()

    def ids(self) -> Iterable[str]: ...

    def __len__(self) -> int: ...

    def categories(self) -> dict[str, int]:
        unsupported("Listing categories")

    def info(self) -> dict[str, Any]: ...

    def miner(self) -> Miner:
        unsupported("Similarity, keywords and classification")


class Changes(Protocol):
    """Changes that become visible together."""

    manifest: Any

    def add(self, document: Any) -> None: ...

    def delete(self, id: Id) -> bool: ...


class Backend(Protocol):
    """What one cannot do raises an error that says so."""

    @property
    def language(self) -> str: ...

    def snapshot(self) -> Snapshot:
        """The latest commit."""

    def batch(self, timeout: float) -> AbstractContextManager[Changes]:
        unsupported("Writing")

    def declare(self, fields: object) -> None:
        """Add a user's declarations, and index the documents that are there for them."""
        unsupported("Declaring fields")

    def set_synonyms(self, groups: object) -> None:
        unsupported("Setting synonyms")

    def manifest(self) -> Any:
        return None

    def copy(self, target: Path, replace: bool) -> None:
        unsupported("Copying")

    def compact(self) -> None:
        unsupported("Compacting")

    def info(self) -> dict[str, Any]: ...

    def close(self) -> None: ...

    @property
    def index(self) -> Any:
        unsupported("Whoosh's own interface")

    def searcher(self) -> Any:
        unsupported("Whoosh's own interface")


def unsupported(what: str) -> NoReturn:
    raise InputError(
        f"{what} needs an index that `whoosh-tfidf index` or `Collection.create` made."
        " Neither a stock Whoosh index nor a restricted view will do."
    )
