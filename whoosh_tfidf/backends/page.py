"""What a search gives back. None of it needs the collection to stay open."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

from whoosh_tfidf.kernels.snippets import marked_html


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
            "fields": self.fields,
            "snippet": str(self.snippet),
            "snippet_html": self.snippet.html,
            "matches": [list(match) for match in self.snippet.matches],
        }


class Page(Sequence[Hit]):
    """Some hits, with the `total` of all and their count in each category as `facets`."""

    def __init__(
        self,
        hits: list[Hit],
        total: int,
        facets: dict[str, int],
        suggestion: Callable[[], str | None] | str | None = None,
    ) -> None:
        self.hits = hits
        self.total = total
        self.facets = facets
        self._suggestion = suggestion

    @property
    def suggestion(self) -> str | None:
        """The query with its unknown words corrected, if it has any that can be."""
        suggestion = self._suggestion
        if callable(suggestion):
            suggestion = self._suggestion = suggestion()
        return suggestion

    def as_dict(self) -> dict[str, Any]:
        return {
            "total": self.total,
            "hits": [hit.as_dict() for hit in self.hits],
            "facets": self.facets,
            "suggestion": self.suggestion,
        }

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
        return Page, (self.hits, self.total, self.facets, self.suggestion)

    def __repr__(self) -> str:
        return f"<Page of {self.total} hits: {[hit.id for hit in self.hits]}>"
