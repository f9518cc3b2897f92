"""A collection as the public sees it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Self

from whoosh_tfidf.backends.folder.schema import TEXT
from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.collection.requests import Where
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.searcher.rankings import RankingChoice
from whoosh_tfidf.server.access import view_of
from whoosh_tfidf.server.exposure import exposed
from whoosh_tfidf.server.links import link_to

MAX_FACETS = 200
_LAST_WORD = re.compile(r"\b\w+\Z")


def largest(counts: dict[Any, int], chosen: Iterable[Any]) -> dict[Any, int]:
    """The chosen values are among them, however small."""
    kept = dict(islice(counts.items(), MAX_FACETS))
    return kept | {value: counts[value] for value in chosen if value in counts}


@dataclass(frozen=True)
class Site:
    collection: Collection
    fields: tuple[str, ...]
    base_url: str
    ranking: RankingChoice
    title: str

    def seen(self, where: Where | None) -> Self:
        """What one request is answered from: one commit, its own documents, the exposed fields."""
        return replace(self, collection=exposed(view_of(self.collection, where), self.fields))

    def search(self, text: str, limit: int, offset: int, category: str | None, **more: Any) -> Page:
        return self.collection.search(text, limit, offset, category, self.ranking, **more)

    def explain(self, text: str, id: str, category: str | None, **more: Any) -> Explanation:
        return self.collection.explain(text, id, self.ranking, category=category, **more)

    def finished(self, text: str) -> str:
        """The text, with its likeliest ending if its last word is only the start of one."""
        last = _LAST_WORD.search(text)
        if last is None or self.collection.search(last[0], limit=0).total:
            return text
        return next(iter(self.collection.complete(text, 1)), text)

    def link(self, hit: Hit) -> str | None:
        return link_to(hit.url, self.base_url)

    def public(self, hit: Hit) -> dict[str, Any]:
        named = {name: hit.fields[name] for name in self.fields if name in hit.fields}
        if TEXT in self.fields:
            named[TEXT] = self.collection.get(hit.id).get(TEXT, "")
        return replace(hit, url=self.link(hit), fields=named).as_dict()
