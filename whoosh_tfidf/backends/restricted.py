"""A read-only view of some documents of another back end."""

from collections.abc import Callable
from typing import Any, NoReturn

from whoosh_tfidf.backends.protocol import Backend, Snapshot, unsupported
from whoosh_tfidf.query.request import Condition


class RestrictedBackend(Backend):
    """It has only the other's snapshots, so whatever else a back end can do is refused."""

    def __init__(
        self, latest: Callable[[], Snapshot], conditions: tuple[Condition, ...], language: str
    ) -> None:
        self._latest, self._conditions, self._language = latest, conditions, language

    @property
    def language(self) -> str:
        return self._language

    def snapshot(self) -> Snapshot:
        return self._latest().restricted(self._conditions)

    def manifest(self) -> NoReturn:
        unsupported("Reading the manifest")

    def info(self) -> dict[str, Any]:
        return {}

    def close(self) -> None:
        """The files are the other's."""
