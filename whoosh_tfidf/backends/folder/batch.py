"""Changes to a collection that become visible together."""

import json
import pickle
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Any, Self

from whoosh.index import FileIndex

from whoosh_tfidf.backends.folder import settings
from whoosh_tfidf.backends.folder.documents import to_fields
from whoosh_tfidf.backends.folder.manifests import commit_with_manifest, stored_manifest
from whoosh_tfidf.backends.folder.schema import ID, TEXT
from whoosh_tfidf.backends.protocol import Id
from whoosh_tfidf.errors import DocumentError, LimitError
from whoosh_tfidf.query.synonyms import checked_groups
from whoosh_tfidf.query.values import id_of, id_term
from whoosh_tfidf.segments.checksums import loss_reported
from whoosh_tfidf.writing import bulk_writer

_UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError, RecursionError)


class Batch:
    """Holds the write lock. Leaving its `with` block commits, unless by an exception."""

    def __init__(self, ix: FileIndex, timeout: float, before_commit: Callable[[], None]) -> None:
        self._before_commit = before_commit
        self._writer = bulk_writer(ix, timeout=timeout)
        self._analyzer = self._writer.schema[TEXT].analyzer
        self._fields = settings.fields_of(self._writer.schema)
        self._offered = 0
        self._changed = False
        self._new_manifest: bytes | None = None

    def add(self, document: Any) -> None:
        """Add a document, in place of any with its id. One that is refused changes nothing."""
        self._offered += 1
        try:
            fields = to_fields(document, self._analyzer, self._fields)
            try:
                self._writer.update_document(**fields)
            except _UNPICKLABLE as error:
                raise DocumentError(f"A field holds what pickle cannot store: {error}.") from None
        except (DocumentError, LimitError) as error:
            id = document.get(ID) if hasattr(document, "keys") else None
            name = f" (id {id!r:.80})" if isinstance(id, Id) else ""
            raise type(error)(f"Document {self._offered}{name} was refused. {error}") from None
        self._changed = True

    def delete(self, id: Id) -> bool:
        """Whether there was such a document."""
        found = self._writer.delete_by_term(ID, id_term(id_of(id))) > 0
        self._changed |= found
        return found

    def declare(self, further: object, documents: Iterable[dict[str, Any]]) -> None:
        """`documents` are all that the last commit has. Only a new field makes it read them."""
        known, self._fields = self._fields.declared, self._fields.extended(further)
        settings.set_fields(self._writer.schema, self._fields)
        self._changed = True
        if self._fields.declared.keys() != known.keys():
            self._writer.replace_all(self._writer.schema, [])
            for document in documents:
                self.add(document)

    def set_synonyms(self, groups: object) -> None:
        settings.set_synonyms(self._writer.schema, checked_groups(groups, self._analyzer))
        self._changed = True

    @property
    def manifest(self) -> Any:
        """A JSON value that is kept with the commit; None until one is assigned."""
        return json.loads(self._new_manifest or self._stored_manifest())

    @manifest.setter
    def manifest(self, value: Any) -> None:
        data = json.dumps(value, separators=(",", ":")).encode()
        self._new_manifest = None if data == self._stored_manifest() else data

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if kind is None and (self._new_manifest or self._changed):
                self._before_commit()
                if self._new_manifest:
                    commit_with_manifest(self._writer, self._new_manifest)
                else:
                    self._writer.commit()
        finally:
            self._writer.cancel()

    def _stored_manifest(self) -> bytes:
        with loss_reported():
            return stored_manifest(self._writer.storage, self._writer.last_commit)
