"""Memory follows the size of the index, however long the query."""

import gc
import random
import tracemalloc
import weakref

import pytest
from whoosh import fields, scoring
from whoosh import query as q

from tests.indexes import WORDS, assert_same_hits, index_of
from whoosh_tfidf import LimitError, MarkovReranker, MaxTfIdf, SmoothedMarkovReranker, open_searcher

TERMS = [q.Prefix("body", word, boost=2) for word in WORDS[:3]] * 200
TREES = {
    "or": q.Or(TERMS),
    "coordinated": q.Or(TERMS, minmatch=300, scale=0.5),
    "and": q.And(TERMS),
    "best of": q.DisjunctionMax(TERMS, tiebreak=0.1),
}


@pytest.fixture(scope="module")
def ix():
    rng = random.Random(1)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(8, 16))) for _ in range(500)]
    return index_of(texts, fields=fields.Schema(body=fields.TEXT))


def with_peak(search):
    tracemalloc.start()
    try:
        return list(search()), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
def test_many_clauses_are_merged_as_they_come(ix, tree, monkeypatch):
    monkeypatch.setattr("whoosh_tfidf.engine.matching._AT_ONCE", 1000)
    with open_searcher(ix, MaxTfIdf()) as searcher:
        expected, unmerged = with_peak(lambda: searcher.search(tree).items())
        monkeypatch.setattr("whoosh_tfidf.engine.matching._AT_ONCE", 8)
        hits, peak = with_peak(lambda: searcher.search(tree).items())
    assert_same_hits(hits, expected)
    assert hits
    assert peak < unmerged / 3


@pytest.mark.parametrize("kind", [MarkovReranker, SmoothedMarkovReranker])
def test_a_deep_window_is_walked_in_parts(ix, kind, monkeypatch):
    text = " ".join(WORDS * 20)
    with open_searcher(ix, reranker=kind(depth=500)) as searcher:
        expected, at_once = with_peak(lambda: searcher.rank(text, "body"))
        monkeypatch.setattr("whoosh_tfidf.engine.hits._CELLS", 5000)
        hits, peak = with_peak(lambda: searcher.rank(text, "body"))
    assert_same_hits(hits, expected)
    assert peak < at_once / 3


def test_rank_names_its_limit_of_terms(ix):
    with open_searcher(ix) as searcher, pytest.raises(LimitError, match="100,000 terms"):
        searcher.rank("aa " * 100_000, "body")


def test_a_searcher_does_not_hold_every_model_that_it_has_seen(ix):
    models = weakref.WeakSet()
    with open_searcher(ix) as searcher:
        for _ in range(30):
            models.add(model := scoring.TF_IDF())
            searcher.search(q.WeightingQuery(TERMS[0], model))
        gc.collect()
        assert len(models) <= 1
