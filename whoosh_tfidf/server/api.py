"""The JSON endpoints. Each takes the site and a request's parameters, and gives plain values."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from whoosh_tfidf.backends.page import Facet
from whoosh_tfidf.errors import InputError, UnknownFieldError
from whoosh_tfidf.query.fields import Fields
from whoosh_tfidf.query.filters import conditions_of, facets_of, orders_of
from whoosh_tfidf.server.openapi import description
from whoosh_tfidf.server.parameters import BadParameter, Parameters
from whoosh_tfidf.server.site import Site, largest
from whoosh_tfidf.sources.conditions import similar_among, where_of

Endpoint = Callable[[Site, Parameters], dict[str, Any]]


def search(site: Site, given: Parameters) -> dict[str, Any]:
    options = _matching(site, given)
    page = site.search(
        given.query(),
        given.limit(),
        given.offset(),
        given.category(),
        sort=_checked(site, given, "sort", orders_of) or None,
        facets=_checked(site, given, "facet", facets_of) or None,
        **options,
    )
    where = options["where"] or {}
    facets = largest(page.facets, [given.category(), *_chosen(where.get("category"))])
    counted = {name: _facet(facet, where.get(name)) for name, facet in page.field_facets.items()}
    return {
        "hits": [site.public(hit) for hit in page],
        "total": page.total,
        "facets": facets,
        "facets_left_out": len(page.facets) - len(facets),
        "suggestion": page.suggestion,
    } | ({"field_facets": counted} if counted else {})


def complete(site: Site, given: Parameters) -> dict[str, Any]:
    return {"completions": site.collection.complete(given.query(), given.limit(8))}


def similar(site: Site, given: Parameters) -> dict[str, Any]:
    id, text = given.text("id"), given.query()
    if bool(id) == bool(text):
        raise BadParameter("id", "or 'q' is required, but not both")
    where = _where(site, given)
    hits = similar_among(site.collection, where, id or None, text or None, given.limit())
    return {"hits": [site.public(hit) for hit in hits]}


def explain(site: Site, given: Parameters) -> dict[str, Any]:
    options = _matching(site, given)
    return site.explain(given.query(), given.required("id"), given.category(), **options).as_dict()


def health(site: Site, is_restricted: bool) -> dict[str, Any]:
    """It is asked by programs that are not logged in."""
    count = len(site.collection)  # It fails if the index cannot be read.
    return {"status": "ok"} if is_restricted else {"status": "ok", "documents": count}


def _matching(site: Site, given: Parameters) -> dict[str, Any]:
    return {
        "where": _where(site, given) or None,
        "match": given.choice("match", "any", "all"),
        "syntax": given.choice("syntax", "true", "false") == "true",
    }


def _where(site: Site, given: Parameters) -> dict[str, Any]:
    with _blamed("where"):
        fields = site.collection.snapshot().fields
        conditions_of(where := where_of(given.texts("where"), fields), fields)
    return where


def _checked(
    site: Site, given: Parameters, name: str, check: Callable[[list[str], Fields], object]
) -> list[str]:
    with _blamed(name):
        check(names := given.texts(name), site.collection.snapshot().fields)
    return names


@contextmanager
def _blamed(parameter: str) -> Iterator[None]:
    try:
        yield
    except UnknownFieldError as error:  # A hidden field gets the same answer as one that is not.
        known = ", ".join(error.args[1])
        raise BadParameter(parameter, f"names an unknown field. The fields are: {known}") from None
    except InputError as error:
        raise BadParameter(parameter, f"is wrong. {str(error).removesuffix('.')}") from None


def _facet(facet: Facet, condition: Any) -> dict[str, Any]:
    counts = largest(facet.counts, _chosen(condition))
    return Facet(counts, facet.bounds).as_dict() | {"left_out": len(facet.counts) - len(counts)}


def _chosen(condition: Any) -> list[Any]:
    return condition.get("all", []) if isinstance(condition, dict) else condition or []


SEARCHES: dict[str, Endpoint] = {
    "/api/search": search,
    "/api/complete": complete,
    "/api/similar": similar,
    "/api/explain": explain,
    "/openapi.json": description,
}
