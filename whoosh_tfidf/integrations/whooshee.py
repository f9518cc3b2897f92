"""Exact and fast ranking for Flask-Whooshee: call `enable_ranking(app)` after its set-up."""

from collections.abc import Callable
from typing import Any

from flask import Flask, appcontext_pushed, current_app
from flask_whooshee import Whooshee
from whoosh.index import FileIndex

from whoosh_tfidf.checks import check_count
from whoosh_tfidf.searcher import with_ranking
from whoosh_tfidf.searcher.rankings import DEFAULT, RankingChoice, RerankerChoice, resolve


def enable_ranking(
    app: Flask,
    ranking: RankingChoice = None,
    reranker: RerankerChoice = DEFAULT,
    *,
    category_field: str = "category",
    order_by_relevance: int = 100,
) -> None:
    """Rank the searches of every model in this app, including those registered later.

    `order_by_relevance` becomes the default of `whooshee_search`: how many rows the database puts
    in ranked order, or -1 for all. Whooshee's own, 10, leaves the second page unranked.
    """
    if "whooshee" not in app.extensions:
        raise RuntimeError(
            "This app has no Whooshee yet. Call Whooshee(app) or whooshee.init_app(app) first."
        )
    check_count("order_by_relevance", order_by_relevance, -1)
    weighting, second_stage = resolve(ranking, reranker, category_field)
    config = app.extensions["whooshee"]
    opened = dict(config["whoosheers_indexes"])

    def open_ranked(whoosheer: Any) -> FileIndex:
        if whoosheer not in opened:
            opened.setdefault(whoosheer, Whooshee.create_index(app, whoosheer))
        return with_ranking(opened[whoosheer], weighting, second_stage)

    indexes = _Indexes(open_ranked)
    indexes.update({whoosheer: open_ranked(whoosheer) for whoosheer in opened})
    config.update(whoosheers_indexes=indexes, order_by_relevance=order_by_relevance)
    _extend_queries(app)
    appcontext_pushed.connect(_extend_queries, app)  # For models that are registered later.


class _Indexes(dict[Any, FileIndex]):
    """Claims to hold every index, since Whooshee would use one that it opened itself unranked."""

    def __init__(self, open_index: Callable[[Any], FileIndex]) -> None:
        self._open = open_index

    def __contains__(self, whoosheer: object) -> bool:
        return True

    def __missing__(self, whoosheer: Any) -> FileIndex:
        return self.setdefault(whoosheer, self._open(whoosheer))


class _OrderedQuery:
    """Supplies the app's `order_by_relevance`, for which Whooshee has no setting."""

    def whooshee_search(self, *args: Any, **options: Any) -> Any:
        # An application factory's models serve several apps.
        config = (getattr(self, "app", None) or current_app).extensions["whooshee"]
        given_by_position = len(args) > 5
        if "order_by_relevance" in config and not given_by_position:
            options.setdefault("order_by_relevance", config["order_by_relevance"])
        return super().whooshee_search(*args, **options)  # type: ignore[misc]


def _extend_queries(app: Flask, **_: object) -> None:
    """Mixes into the query class of this app's models, as Whooshee itself does."""
    models = [model for each in app.extensions["whooshee"]["whoosheers"] for model in each.models]
    if db := app.extensions.get("sqlalchemy"):
        models.append(db.Model)
    for model in models:
        if not issubclass(stock := model.query_class, _OrderedQuery):
            model.query_class = type(stock.__name__, (_OrderedQuery, stock), {})
