"""Runs rankings on the same queries, and measures each against a baseline."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.evaluation.measures import MEASURES, Measures
from whoosh_tfidf.evaluation.reading import whole_number
from whoosh_tfidf.evaluation.runs import Run, strictly_ranked, trec_id
from whoosh_tfidf.evaluation.significance import paired_test

# A query's text to (id, score), best first.
Ranker = Callable[[str], Iterable[tuple[str, float]]]

_TIE = 1e-9


@dataclass(frozen=True)
class Result:
    """One ranking. The comparison is on the first measure, and is None for the baseline."""

    name: str
    means: dict[str, float]
    wins: int | None
    losses: int | None
    p_value: float | None
    seconds_per_query: float
    per_query: dict[str, dict[str, float]]
    run: Run


@dataclass(frozen=True)
class Comparison:
    results: list[Result]
    # The ids of the queries that were run, and of those that lack a judgment or a text.
    queries: list[str]
    unjudged: list[str]
    missing: list[str]


def compare(
    rankers: Mapping[str, Ranker],
    queries: Mapping[str, str],
    qrels: Mapping[str, Mapping[str, int]],
    measures: Sequence[str] = MEASURES,
    progress: Callable[[], object] = lambda: None,
) -> Comparison:
    """The first ranker is the baseline. A judged query that finds nothing scores 0."""
    if not rankers or not measures:
        raise InputError("Give at least one ranking and one measure.")
    grades = {
        trec_id(query): {trec_id(id): grade for id, grade in judged.items()}
        for query, judged in qrels.items()
    }
    queries = spelled_as_judged(queries, qrels)
    texts = {id: text for id, text in queries.items() if trec_id(id) in grades}
    if not texts:
        raise InputError(
            f"No query has judgments. The queries' ids start with {list(queries)[:3]}, and the "
            f"judgments are for {list(qrels)[:3]}."
        )
    measuring = Measures(measures, {id: grades[trec_id(id)] for id in texts})
    runs, seconds = _run(rankers, texts, progress)
    results: list[Result] = []
    for name, run in runs.items():
        values = measuring.per_query(run)
        wins = losses = p_value = None
        if results:
            ours = np.array([*values[measures[0]].values()])
            theirs = np.array([*results[0].per_query[measures[0]].values()])
            wins, losses = int((ours > theirs + _TIE).sum()), int((ours < theirs - _TIE).sum())
            p_value = paired_test(ours, theirs)
        means = {label: measuring.overall(label, each.values()) for label, each in values.items()}
        mean_time = seconds[name] / len(texts)
        results.append(Result(name, means, wins, losses, p_value, mean_time, values, run))
    known = set(map(trec_id, queries))
    return Comparison(
        results,
        queries=list(texts),
        unjudged=[id for id in queries if id not in texts],
        missing=[id for id in qrels if trec_id(id) not in known],
    )


def spelled_as_judged(queries: Mapping[str, str], judged: Collection[str]) -> dict[str, str]:
    """The queries under the ids of their judgments, where one file has 051 and the other 51."""
    spare = {_as_number(id): id for id in judged if id not in queries}
    return {
        id if id in judged else spare.pop(_as_number(id), id): text for id, text in queries.items()
    }


def _as_number(id: str) -> int | str:
    number = whole_number(id)
    return id if number is None else number


def _run(
    rankers: Mapping[str, Ranker], texts: Mapping[str, str], progress: Callable[[], object]
) -> tuple[dict[str, Run], dict[str, float]]:
    def hits_of(name: str, id: str) -> list[tuple[str, float]]:
        try:
            return list(rankers[name](texts[id]))
        except ValueError as error:
            raise InputError(f"Query {id!r} with the ranking {name!r}: {error}") from error

    names = list(rankers)
    runs: dict[str, dict[str, dict[str, float]]] = {name: {} for name in names}
    seconds = dict.fromkeys(names, 0.0)
    for name in names:  # Loading the index is no part of a query's time.
        hits_of(name, next(iter(texts)))
    for number, id in enumerate(texts):
        # Whichever goes first reads the postings for the others, so they take turns.
        first = number % len(names)
        for name in names[first:] + names[:first]:
            start = time.perf_counter()
            hits = hits_of(name, id)
            seconds[name] += time.perf_counter() - start
            runs[name][id] = strictly_ranked(hits)
        progress()
    return dict(runs), seconds
