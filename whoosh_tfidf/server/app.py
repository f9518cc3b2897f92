"""The ASGI app: routes, headers and errors."""

import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError, LimitError, UnknownDocumentError
from whoosh_tfidf.searcher.rankings import RankingChoice
from whoosh_tfidf.server.api import SEARCHES, Endpoint, health
from whoosh_tfidf.server.hosts import HostGuard
from whoosh_tfidf.server.links import checked_base
from whoosh_tfidf.server.page import POLICY, SearchPage
from whoosh_tfidf.server.parameters import BadParameter, Parameters
from whoosh_tfidf.server.site import Site
from whoosh_tfidf.server.workload import Busy, Workload

log = logging.getLogger("whoosh_tfidf")

Responder = Callable[[Request], Awaitable[Response]]
Runner = Callable[[Callable[[], Response]], Awaitable[Response]]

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
) -> Starlette:
    """A read-only search API and page for a collection, to run or to mount under any prefix.

    `fields` names the further stored fields that hits may show, `cors_origins` the sites whose
    scripts may call the API, and `base_url` what relative urls are relative to. On loopback the
    app answers to localhost, to addresses, to reverse proxies and to `allowed_hosts`.
    """
    middleware = [Middleware(HostGuard, names_in(allowed_hosts))]
    if origins := [_checked_origin(origin) for origin in names_in(cors_origins)]:
        middleware.append(
            Middleware(CORSMiddleware, allow_origins=origins, expose_headers=["Retry-After"])
        )
    collection = index if isinstance(index, Collection) else Collection.open(index)
    site = Site(collection, names_in(fields), checked_base(base_url), ranking, title)
    site.search("warm up", 1, 0, None)  # Checks the ranking, and loads what every search needs.
    in_turn = Workload().run
    return Starlette(
        routes=[
            Route("/", _page_route(SearchPage(site), in_turn)),
            *(Route(path, _json_route(site, search, in_turn)) for path, search in SEARCHES.items()),
            Route("/healthz", _json_route(site, health, run_in_threadpool)),  # It takes no turn.
        ],
        middleware=middleware,
        exception_handlers={HTTPException: _no_route},
    )


def names_in(names: Iterable[str]) -> tuple[str, ...]:
    """A lone string is one name, not a name for each letter."""
    return (names,) if isinstance(names, str) else tuple(names)


def _json_route(site: Site, endpoint: Endpoint, run: Runner) -> Responder:
    async def respond(request: Request) -> Response:
        given = Parameters(request.scope["query_string"])
        try:
            return await run(lambda: _json(endpoint(site, given)))
        except Exception as error:
            return _json_error(_public(error))

    return respond


def _page_route(page: SearchPage, run: Runner) -> Responder:
    async def respond(request: Request) -> Response:
        given = Parameters(request.scope["query_string"])
        try:
            return await run(lambda: _html(page.answer(given)))
        except Exception as error:
            public = _public(error)
            response = _html(page.error(public.detail), public.status_code)
            response.headers.update(public.headers or {})
            return response

    return respond


def _public(error: Exception) -> HTTPException:
    """What a visitor may be told. The text of any other error could hold a path."""
    if isinstance(error, BadParameter | Busy):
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


def _html(markup: str, status: int = 200) -> Response:
    return Response(markup.encode(errors="replace"), status, _HEADERS, "text/html")


def _checked_origin(origin: str) -> str:
    """A browser sends exactly this form, so any other would never match."""
    if not re.fullmatch(r"\*|[a-zA-Z][\w+.-]*://[^/?#*\s]+/?", origin):
        raise InputError(f"A CORS origin looks like https://example.org, or is *, not {origin!r}.")
    return origin.removesuffix("/").lower()
