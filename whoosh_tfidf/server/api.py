"""The JSON endpoints. Each takes the site and a request's parameters, and gives plain values."""

from collections.abc import Callable
from typing import Any

from whoosh_tfidf.server.parameters import BadParameter, Parameters
from whoosh_tfidf.server.site import Site, largest_facets

Endpoint = Callable[[Site, Parameters], dict[str, Any]]


def search(site: Site, given: Parameters) -> dict[str, Any]:
    page = site.search(given.query(), given.limit(), given.offset(), given.category())
    facets = largest_facets(page, given.category())
    return {
        "hits": [site.public(hit) for hit in page],
        "total": page.total,
        "facets": facets,
        "facets_left_out": len(page.facets) - len(facets),
        "suggestion": page.suggestion,
    }


def complete(site: Site, given: Parameters) -> dict[str, Any]:
    return {"completions": site.collection.complete(given.query(), given.limit(8))}


def similar(site: Site, given: Parameters) -> dict[str, Any]:
    id, text = given.text("id"), given.query()
    if bool(id) == bool(text):
        raise BadParameter("id", "or 'q' is required, but not both")
    hits = site.collection.similar(id=id or None, text=text or None, limit=given.limit())
    return {"hits": [site.public(hit) for hit in hits]}


def explain(site: Site, given: Parameters) -> dict[str, Any]:
    return site.explain(given.query(), given.required("id"), given.category()).as_dict()


def health(site: Site, given: Parameters) -> dict[str, Any]:
    return {"status": "ok", "documents": len(site.collection)}


SEARCHES: dict[str, Endpoint] = {
    "/api/search": search,
    "/api/complete": complete,
    "/api/similar": similar,
    "/api/explain": explain,
}
