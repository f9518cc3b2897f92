"""The options of a search, as a request."""

from collections.abc import Iterable, Mapping
from typing import Any

from whoosh_tfidf.backends.protocol import Reading, Snapshot
from whoosh_tfidf.checks import check_choice
from whoosh_tfidf.query.fields import CATEGORY
from whoosh_tfidf.query.filters import conditions_of, facets_of, orders_of
from whoosh_tfidf.query.request import Condition, Request
from whoosh_tfidf.query.tree import EVERYTHING, NOTHING, Labelled
from whoosh_tfidf.query.values import categories_of, listed
from whoosh_tfidf.searcher.rankings import RankingChoice, RerankerChoice, resolve
from whoosh_tfidf.stages import feedback

Names = str | Iterable[str] | None
Where = Mapping[str, Any]


def read_request(
    snapshot: Snapshot,
    text: str,
    ranking: RankingChoice,
    reranker: RerankerChoice,
    expand: bool,
    match: str,
    syntax: bool,
    category: Names,
    where: Where | None,
    sort: Names = None,
    facets: Names = None,
) -> Reading:
    check_choice("match", match, "any", "all")
    model, stages = resolve(ranking, reranker)
    reading = snapshot.read(text, model, stages, match == "all", syntax)
    if expand:
        best = snapshot.best_texts(reading.request, feedback.HITS)
        request = feedback.with_feedback(reading.request, best, snapshot.lexicon)
        reading = Reading(request, reading.unknown)
    if category is None and where is None and sort is None and facets is None:
        return reading

    request = reading.request if text.strip() else Request(EVERYTHING, model, stages)
    conditions, fields = request.conditions, snapshot.fields
    if category is not None:
        if not (names := categories_of(listed(category))):
            # A user who is in no group gets nothing: no hit, no count and no suggestion.
            request, reading = Request(NOTHING, model), reading._replace(unknown=[])
        conditions += (Condition(Labelled(CATEGORY, (*names,)), CATEGORY),)
    if where is not None:
        conditions += conditions_of(where, fields)
    request = request._replace(
        conditions=conditions,
        sort=() if sort is None else orders_of(sort, fields),
        facets=() if facets is None else facets_of(facets, fields),
    )
    return Reading(request, reading.unknown)
