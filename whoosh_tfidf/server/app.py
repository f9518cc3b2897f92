"""The ASGI app: routes, headers and errors."""

import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError, LimitError, UnknownDocumentError
from whoosh_tfidf.searcher.rankings import RankingChoice
from whoosh_tfidf.server.access import Restrict, restriction_of
from whoosh_tfidf.server.api import SEARCHES, Endpoint, health
from whoosh_tfidf.server.hosts import HostGuard
from whoosh_tfidf.server.links import checked_base
from whoosh_tfidf.server.page import POLICY, SearchPage
from whoosh_tfidf.server.parameters import BadParameter, Parameters
from whoosh_tfidf.server.site import Site
from whoosh_tfidf.server.workload import Workload

log = logging.getLogger("whoosh_tfidf")

Responder = Callable[[Request], Awaitable[Response]]

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def create_app(
    index: Collection | str | os.PathLike[str],
    *,
    fields: Iterable[str] = (),
    cors_origins: Iterable[str] = (),
    base_url: str | None = None,
    allowed_hosts: Iterable[str] = (),
    ranking: RankingChoice = None,
    title: str = "Search",
    restrict: Restrict | None = None,
) -> Starlette:
    """A read-only search API and page for a collection, to run or to mount under any prefix.

    `fields` names the further fields that visitors may see and use, `cors_origins` the sites whose
    scripts may call the API, and `base_url` what relative urls are relative to. On loopback the
    app answers to localhost, to addresses, to reverse proxies and to `allowed_hosts`.
    `restrict` gives the `where` of the documents that a request may see.
    """
    middleware = [Middleware(HostGuard, names_in(allowed_hosts))]
    if origins := [_checked_origin(origin) for origin in names_in(cors_origins)]:
        middleware.append(
            Middleware(CORSMiddleware, allow_origins=origins, expose_headers=["Retry-After"])
        )
    collection = index if isinstance(index, Collection) else Collection.open(index)
    site = Site(collection, names_in(fields), checked_base(base_url), ranking, title)
    if restrict is not None and not callable(restrict):
        raise InputError(f"restrict must be a function of the request, not {restrict!r:.80}.")
    # Checks the ranking, and loads what every search needs.
    site.seen(None if restrict is None else {"id": []}).search("warm up", 1, 0, None)
    routes, page = _Routes(site, restrict), SearchPage(title)
    return Starlette(
        routes=[
            Route("/", routes.page(page)),
            *(Route(path, routes.json(endpoint)) for path, endpoint in SEARCHES.items()),
            Route("/healthz", routes.health),
        ],
        middleware=middleware,
        exception_handlers={HTTPException: _no_route},
    )


def names_in(names: Iterable[str]) -> tuple[str, ...]:
    """A lone string is one name, not a name for each letter."""
    return (names,) if isinstance(names, str) else tuple(names)


class _Routes:
    """An endpoint gets only the site that its request may see."""

    def __init__(self, site: Site, restrict: Restrict | None) -> None:
        self._site, self._restrict, self._workload = site, restrict, Workload()

    def json(self, endpoint: Endpoint) -> Responder:
        return self._route(lambda site, given: _json(endpoint(site, given)), _json_error)

    def page(self, page: SearchPage) -> Responder:
        return self._route(
            lambda site, given: _html(page.answer(site, given)),
            lambda error: _html(page.error(error.detail), error.status_code, error.headers),
        )

    def health(self, request: Request) -> Response:
        """It takes no turn."""
        try:
            return _json(health(self._site, self._restrict is not None))
        except Exception as error:
            return _json_error(_public(error))

    def _route(
        self,
        answer: Callable[[Site, Parameters], Response],
        refusal: Callable[[HTTPException], Response],
    ) -> Responder:
        restrict = self._restrict

        async def respond(request: Request) -> Response:
            given = Parameters(request.scope["query_string"])
            try:
                where = None if restrict is None else await restriction_of(request, restrict)
                response = await self._workload.run(lambda: answer(self._site.seen(where), given))
            except Exception as error:
                response = refusal(_public(error))
            if restrict is not None:  # The same address gives each user another answer.
                response.headers["Cache-Control"] = "private, no-store"
            return response

        return respond


def _public(error: Exception) -> HTTPException:
    """What a visitor may be told. The text of any other error could hold a path."""
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, UnknownDocumentError):
        return BadParameter("id", "names no document", 404)
    if isinstance(error, LimitError):
        return BadParameter("q", f"is past a limit. {str(error).removesuffix('.')}")
    log.error("A search failed.", exc_info=error)
    return HTTPException(503, "Search is not available. The server's log has the cause.")


async def _no_route(request: Request, error: Any) -> Response:
    return _json_error(error)


def _json_error(error: HTTPException) -> Response:
    name = error.name if isinstance(error, BadParameter) else None
    response = _json({"error": error.detail, "parameter": name}, error.status_code)
    response.headers.update(error.headers or {})
    return response


def _json(content: object, status: int = 200) -> Response:
    body = json.dumps(content, allow_nan=False, separators=(",", ":"))
    return Response(body, status, _HEADERS, "application/json")


def _html(markup: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    response = Response(markup.encode(errors="replace"), status, _HEADERS, "text/html")
    response.headers.update(headers or {})
    return response


def _checked_origin(origin: str) -> str:
    """A browser sends exactly this form, so any other would never match."""
    if not re.fullmatch(r"\*|[a-zA-Z][\w+.-]*://[^/?#*\s]+/?", origin):
        raise InputError(f"A CORS origin looks like https://example.org, or is *, not {origin!r}.")
    return origin.removesuffix("/").lower()
