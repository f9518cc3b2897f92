"""One commit of a collection, as if it declared only the fields that the owner exposed."""

import copy
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, cast

from whoosh_tfidf.backends.protocol import Backend, Snapshot
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.fields import TEXT, TITLE, Fields
from whoosh_tfidf.query.request import Request


def exposed(collection: Collection, names: Iterable[str]) -> Collection:
    """A hidden `Text` field still counts as a part of the text, but nothing can name it."""
    snapshot = _ExposedSnapshot(collection.snapshot(), {TITLE, "url", *names})
    return Collection(collection.path, _OneCommit(cast(Snapshot, snapshot), collection.language))


class _ExposedSnapshot:
    """Requests are read against fewer fields, and then go to the whole snapshot."""

    read = Snapshot.read

    def __init__(self, whole: Snapshot, names: set[str]) -> None:
        self._whole, every = whole, whole.fields
        self._hidden_keys = [key for name, key in every.texts.items() if name not in names]
        self.fields = Fields({name: kind for name, kind in every.declared.items() if name in names})
        self.fields.weights, self.fields.body = every.weights, every.body  # So scores stay.
        self.lexicon = copy.copy(whole.lexicon)
        self.lexicon.fields = self.fields

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    def __len__(self) -> int:
        return len(self._whole)

    def __contains__(self, id: str) -> bool:
        return id in self._whole

    def explain(self, request: Request, id: str) -> Explanation | None:
        explanation = self._whole.explain(request, id)
        return explanation and self._unnamed(explanation)

    def _unnamed(self, explanation: Explanation) -> Explanation:
        description = explanation.description
        for key in self._hidden_keys:
            description = re.sub(rf"{re.escape(key)}(?![\w%.~-])", TEXT, description)
        details = tuple(map(self._unnamed, explanation.details))
        return replace(explanation, description=description, details=details)


class _OneCommit(Backend):
    def __init__(self, snapshot: Snapshot, language: str) -> None:
        self._snapshot, self._language = snapshot, language

    @property
    def language(self) -> str:
        return self._language

    def snapshot(self) -> Snapshot:
        return self._snapshot

    def info(self) -> dict[str, Any]:
        return {}

    def close(self) -> None:
        """The files are the collection's."""
