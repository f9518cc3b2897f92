"""The documents in whatever `add` is given."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from whoosh_tfidf.errors import DocumentError
from whoosh_tfidf.query.fields import ID
from whoosh_tfidf.query.values import is_absent, native


def documents_in(given: Any) -> Iterable[Any]:
    """Frames are known by their methods, so that neither library is needed."""
    if isinstance(given, Mapping):
        return [given]
    if hasattr(given, "iter_rows"):  # polars
        return _documents(given.columns, given.iter_rows())
    if hasattr(given, "itertuples"):  # pandas
        if given.index.name == ID and ID not in given.columns:
            given = given.reset_index()
        return _documents(list(given.columns), given.itertuples(index=False, name=None))
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise DocumentError(f"add() takes a list of dicts or a frame, not {type(given).__name__}.")
    return given


def _documents(names: list[Any], rows: Iterable[tuple[Any, ...]]) -> Iterator[dict[Any, Any]]:
    """In Python's own types, so that reading them back needs no library either."""
    for row in rows:
        cells = zip(names, row, strict=True)
        yield {name: native(value) for name, value in cells if not is_absent(value)}
