"""A collection as the public sees it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from whoosh_tfidf.backends.folder.schema import TEXT
from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import UnknownDocumentError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.searcher.rankings import RankingChoice
from whoosh_tfidf.server.links import link_to

MAX_FACETS = 200
_LAST_WORD = re.compile(r"\b\w+\Z")


def largest_facets(page: Page, chosen: str | None) -> dict[str, int]:
    """The chosen category is among them, however small."""
    facets = dict(islice(page.facets.items(), MAX_FACETS))
    if chosen in page.facets:
        facets[chosen] = page.facets[chosen]
    return facets


@dataclass(frozen=True)
class Site:
    collection: Collection
    fields: tuple[str, ...]
    base_url: str
    ranking: RankingChoice
    title: str

    def search(self, text: str, limit: int, offset: int, category: str | None) -> Page:
        return self.collection.search(text, limit, offset, category, self.ranking)

    def explain(self, text: str, id: str, category: str | None) -> Explanation:
        return self.collection.explain(text, id, self.ranking, category=category)

    def finished(self, text: str) -> str:
        """The text, with its likeliest ending if its last word is only the start of one."""
        last = _LAST_WORD.search(text)
        if last is None or self.collection.search(last[0], limit=0).total:
            return text
        return next(iter(self.collection.complete(text, 1)), text)

    def link(self, hit: Hit) -> str | None:
        return link_to(hit.url, self.base_url)

    def public(self, hit: Hit) -> dict[str, Any]:
        return hit.as_dict() | {"url": self.link(hit), "fields": self._named_fields(hit)}

    def _named_fields(self, hit: Hit) -> dict[str, Any]:
        named = {name: hit.fields[name] for name in self.fields if name in hit.fields}
        if TEXT in self.fields:
            with suppress(UnknownDocumentError):  # Deleted since the search.
                named[TEXT] = self.collection.get(hit.id)[TEXT]
        if not named:
            return named
        # A field may hold what JSON cannot, such as a date or NaN.
        return json.loads(
            json.dumps(named, default=str, skipkeys=True), parse_constant=lambda _: None
        )
