"""Which documents a request may see. Whatever goes wrong here, it sees none."""

from collections.abc import Awaitable, Callable, Mapping, Sized
from inspect import isawaitable

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.collection.requests import Where
from whoosh_tfidf.errors import InputError

Restrict = Callable[[Request], Where | Awaitable[Where]]


class BadRestriction(Exception):
    """The owner's mistake. A visitor must not be told of it, or be blamed for it."""


async def restriction_of(request: Request, restrict: Restrict) -> Where:
    try:
        given = await run_in_threadpool(restrict, request)  # It may ask a database.
        where = await given if isawaitable(given) else given
    except HTTPException:
        raise
    except Exception as error:
        raise BadRestriction("The restrict function failed.") from error
    if not isinstance(where, Mapping) or all(map(_asks_nothing, where.values())):
        raise BadRestriction(
            f"The restrict function gave {where!r:.80}, and must give a dict with a condition."
            " For every document, that is {'id': {'exists': True}}."
        )
    return where


def _asks_nothing(condition: object) -> bool:
    """Every document has all the groups of a user who is in none."""
    if not isinstance(condition, Mapping) or condition.keys() != {"all"}:
        return False
    return isinstance(condition["all"], Sized) and len(condition["all"]) == 0


def view_of(collection: Collection, where: Where | None) -> Collection:
    try:
        return collection if where is None else collection.restricted(where)
    except InputError as error:
        raise BadRestriction("The restrict function gave a bad condition.") from error
