"""What a searcher does when it is told nothing, and what it must never show."""

import pytest
from whoosh import analysis, collectors, fields, qparser, query, scoring

from tests.indexes import example_index, index_of
from whoosh_tfidf import (
    BlendedTfIdf,
    Bm25,
    InputError,
    MarkovReranker,
    MaxTfIdf,
    SmoothedMarkovReranker,
    open_searcher,
    set_cache_size,
    with_ranking,
)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ((), (BlendedTfIdf(), SmoothedMarkovReranker())),
        (("default",), (BlendedTfIdf(), SmoothedMarkovReranker())),
        (("max+markov",), (MaxTfIdf(), MarkovReranker())),
        (("max", "markov"), (MaxTfIdf(), MarkovReranker())),
        ((MaxTfIdf(),), (MaxTfIdf(), None)),
        ((None, None), (BlendedTfIdf(), None)),
    ],
)
def test_a_searcher_has_the_default_ranking_or_the_one_named(given, meant):
    ix = example_index()
    expected = open_searcher(ix, *meant).rank("string int", "body")
    assert open_searcher(ix, *given).rank("string int", "body") == expected
    assert with_ranking(ix, *given).searcher().rank("string int", "body") == expected


def test_a_model_that_is_passed_to_a_ranked_index_runs_alone():
    ix = example_index()
    alone = open_searcher(ix, MaxTfIdf()).rank("string int", "body")
    assert with_ranking(ix).searcher(weighting=MaxTfIdf()).rank("string int", "body") == alone


@pytest.mark.parametrize("spelling", [False, True])
@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("words", [analysis.StandardAnalyzer(), analysis.StemmingAnalyzer()])
@pytest.mark.parametrize("deleted", [0, 1])
def test_no_word_of_a_deleted_document_is_suggested(words, stored, spelling, deleted):
    texts = ["public garden"]
    texts.insert(deleted, "secret merger")
    schema = fields.Schema(body=fields.TEXT(words, stored=stored, spelling=spelling))
    with open_searcher(index_of(texts, deleted=[deleted], fields=schema)) as searcher:
        assert searcher.suggest("body", "secrat") == []
        assert searcher.suggest("body", "gardon") == ["garden"]
        typed = qparser.QueryParser("body", schema).parse("secrat gardon")
        assert searcher.correct_query(typed, "secrat gardon").string == "secrat garden"


def test_a_deleted_form_of_a_live_stem_is_not_suggested():
    schema = fields.Schema(
        body=fields.TEXT(analysis.StemmingAnalyzer(), stored=True, spelling=True)
    )
    ix = index_of(["gardens", "gardened"], deleted=[1], fields=schema)
    assert open_searcher(ix).suggest("body", "gardenet") == ["gardens"]


def test_a_hand_built_collapse_keeps_the_first_of_a_sort():
    schema = fields.Schema(body=fields.TEXT, group=fields.ID, size=fields.NUMERIC(sortable=True))
    rows = [("aa aa", "x", 9), ("aa bb bb", "x", 1), ("aa", "y", 5), ("aa cc cc", "y", 3)]
    documents = [dict(zip(("body", "group", "size"), row, strict=True)) for row in rows]
    with open_searcher(index_of(documents[:1], documents[1:], fields=schema)) as searcher:
        collector = collectors.CollapseCollector(searcher.collector(sortedby="size"), "group")
        searcher.search_with_collector(query.Term("body", "aa"), collector)
        assert [hit.docnum for hit in collector.results()] == [1, 3]


def test_a_time_limit_covers_the_work_of_matching():
    started = []

    class Watched(query.WrappingQuery):
        def matcher(self, searcher, context=None):
            started.append(hasattr(collector, "timer"))
            return self.child.matcher(searcher, context)

    with open_searcher(example_index()) as searcher:
        collector = collectors.TimeLimitCollector(searcher.collector(), 60, use_alarm=False)
        collector.__dict__.pop("timer")
        searcher.search_with_collector(Watched(query.Term("body", "string")), collector)
        assert len(collector.results()) == 3
    assert set(started) == {True}


@pytest.mark.parametrize("options", [{}, {"scored": False}, {"sortedby": "body"}], ids=str)
def test_a_filter_of_numbers_brings_back_no_deleted_document(options):
    with open_searcher(index_of(["word"] * 3, deleted=[1])) as searcher:
        results = searcher.search(query.Term("body", "word"), filter={0, 1, 2}, **options)
        assert ([hit.docnum for hit in results], len(results)) == ([0, 2], 2)


def test_a_model_that_gives_nan_is_named():
    model = scoring.FunctionWeighting(lambda *_: float("nan"))
    with pytest.raises(InputError, match="FunctionWeighting gave a score that is not a number"):
        open_searcher(example_index(), model).rank("string", "body")


def test_a_sweep_over_settings_keeps_few_scorers():
    ix = example_index()
    set_cache_size(0.1)
    try:
        for step in range(200):
            searcher = open_searcher(ix, Bm25(k1=1 + step / 1000))
            assert searcher.rank("string", "body")
    finally:
        set_cache_size(160)
    assert len(searcher.statistics.memo) < 30
