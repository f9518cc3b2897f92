"""What a search gives back. None of it needs the collection to stay open."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from typing import Any, overload

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.kernels.snippets import marked_html
from whoosh_tfidf.query.values import is_absent, native


class Snippet(str):
    """Plain text. `matches` holds the start and end of each matched word in it."""

    matches: list[tuple[int, int]]

    @classmethod
    def of(cls, text: str, matches: list[tuple[int, int]]) -> "Snippet":
        snippet = cls(text)
        snippet.matches = matches
        return snippet

    @property
    def html(self) -> str:
        """Escaped, with each match in a <mark>."""
        return marked_html(str(self), self.matches)


@dataclass(slots=True)
class Hit:
    id: str
    score: float
    title: str
    url: str | None
    categories: list[str]
    fields: dict[Any, Any]  # The document's further fields.
    snippet: Snippet

    def as_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "score": self.score,
            "title": self.title,
            "url": self.url,
            "categories": self.categories,
            "fields": as_json(self.fields),
            "snippet": str(self.snippet),
            "snippet_html": self.snippet.html,
            "matches": [list(match) for match in self.snippet.matches],
        }


class Facet:
    """A field's values among all hits. A back end may work each part out when it is read."""

    def __init__(self, counts: dict[Any, int], bounds: tuple[Any, Any] | None) -> None:
        self.counts = counts  # Largest first.
        self.bounds = bounds  # The least and the greatest value.

    def as_dict(self) -> dict[str, Any]:
        least, greatest = as_json(self.bounds or (None, None))
        values = [{"value": as_json(value), "count": count} for value, count in self.counts.items()]
        return {"values": values, "min": least, "max": greatest}

    def __reduce__(self) -> tuple[Any, ...]:
        return Facet, (self.counts, self.bounds)


class Page(Sequence[Hit]):
    """Some hits, with the `total` of all and their count in each category as `facets`."""

    def __init__(
        self,
        hits: list[Hit],
        total: int,
        facets: dict[str, int],
        suggestion: Callable[[], str | None] | str | None = None,
        field_facets: Mapping[str, Facet] | None = None,
    ) -> None:
        self.hits = hits
        self.total = total
        self.facets = facets
        self._suggestion = suggestion
        self.field_facets = field_facets or {}

    def facet(self, name: str) -> dict[Any, int]:
        """The number of hits with each value of a field, largest first."""
        return self._facet(name).counts

    def bounds(self, name: str) -> tuple[Any, Any] | None:
        """The least and the greatest value in a facet, or None if it has none."""
        return self._facet(name).bounds

    def _facet(self, name: str) -> Facet:
        if name not in self.field_facets:
            raise InputError(f"This page has no facet {name!r}. Search with facets=[{name!r}].")
        return self.field_facets[name]

    @property
    def suggestion(self) -> str | None:
        """The query with its unknown words corrected, if it has any that can be."""
        suggestion = self._suggestion
        if callable(suggestion):
            suggestion = self._suggestion = suggestion()
        return suggestion

    def as_dict(self) -> dict[str, Any]:
        counted = {name: facet.as_dict() for name, facet in self.field_facets.items()}
        return {
            "total": self.total,
            "hits": [hit.as_dict() for hit in self.hits],
            "facets": self.facets,
            "suggestion": self.suggestion,
        } | ({"field_facets": counted} if counted else {})

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        return self.hits[index]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self.hits)

    def __len__(self) -> int:
        return len(self.hits)

    def __reduce__(self) -> tuple[Any, ...]:
        return Page, (self.hits, self.total, self.facets, self.suggestion, self.field_facets)

    def __repr__(self) -> str:
        return f"<Page of {self.total} hits: {[hit.id for hit in self.hits]}>"


def as_json(value: Any, within: tuple[int, ...] = ()) -> Any:
    """Any value in the types that JSON has. `within` are the ids of the containers around it."""
    if is_absent(value) or id(value) in within:
        return None
    within, value = (*within, id(value)), native(value)
    if isinstance(value, Mapping):
        return {str(as_json(key, within)): as_json(item, within) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(item, within) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date | time):
        return value.isoformat()
    return value if isinstance(value, str | int) else str(value)
