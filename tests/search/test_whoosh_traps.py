"""Searches that stock Whoosh 2.7.4 gets wrong."""

import pytest
from whoosh import analysis, collectors, fields, highlight, qparser, scoring
from whoosh.query import (
    And,
    AndMaybe,
    AndNot,
    DisjunctionMax,
    FuzzyTerm,
    Not,
    Or,
    Prefix,
    Require,
    Term,
    Wildcard,
)
from whoosh.searching import TimeLimit

from tests.indexes import index_of
from whoosh_tfidf import MaxTfIdf, open_searcher

aa, bb, cc = (Term("body", word) for word in ("aa", "bb", "cc"))
TF = scoring.Frequency()


@pytest.mark.parametrize(
    ("tree", "bodies", "deleted", "expected"),
    [
        (Not(aa), ["aa", "bb", "cc"], [1], [(2, 0)]),
        (AndNot(aa, bb), ["bb", "aa bb", "aa"], [], [(2, 1)]),
        (And([cc, AndNot(aa, bb)]), ["aa", "cc", "aa", "bb"], [2], []),
        (And([cc, AndMaybe(aa, bb)]), ["aa", "cc bb", "zz", "aa bb cc"], [], [(3, 3)]),
        (DisjunctionMax([aa, bb]), ["aa", "bb bb bb bb bb"], [], [(1, 5), (0, 1)]),
        (Require(aa, bb), ["aa", "aa aa bb", "bb"], [], [(1, 2)]),
        (Or([aa], boost=5), ["aa"], [], [(0, 5)]),
        (Prefix("body", "a", boost=5), ["aa"], [], [(0, 5)]),
        (Or([aa.with_boost(0), bb, cc]), ["aa", "bb"], [], [(1, 1), (0, 0)]),
        (And([aa, Not(bb)]), ["aa", "aa bb"], [], [(0, 1)]),
        (Or([aa, bb], scale=2), ["aa aa aa", "aa bb"], [], [(1, 6), (0, 3)]),
        (Or([aa, cc], scale=0.9), ["aa"], [], [(0, 1)]),
    ],
)
def test_combinations_match_and_score_rightly(tree, bodies, deleted, expected):
    with open_searcher(index_of(bodies, deleted=deleted), TF) as searcher:
        assert list(searcher.search(tree, limit=None).items()) == expected


def test_a_boost_and_a_limit_lose_no_hit():
    ix = index_of(["aa", "aa aa", "aa bb", "aa", "aa aa bb bb"])
    with open_searcher(ix, scoring.BM25F()) as searcher:
        assert searcher.search(Or([aa, bb], boost=10), limit=1).docnum(0) == 4


@pytest.mark.parametrize("model", [TF, scoring.TF_IDF(), MaxTfIdf()])
def test_a_limit_of_one_returns(model):
    with open_searcher(
        index_of(["aa", "aa bb", "bb", "aa bb", "aa", "aa", "aa"]), model
    ) as searcher:
        assert searcher.search(aa | bb, limit=1).docnum(0) == 1


def test_a_deleted_document_is_never_the_best_hit():
    ix = index_of(["aa"] * 300 + ["aa " * 9] + ["aa aa"] * 300, deleted=[300])
    with open_searcher(ix, TF) as searcher:
        assert list(searcher.search(aa, limit=1).items()) == [(301, 2)]


def test_final_is_applied_before_the_limit():
    class LastFirst(scoring.Frequency):
        use_final = True

        def final(self, searcher, docnum, score):
            return docnum / score

    with open_searcher(index_of(["aa aa aa"] * 200, ["aa"]), LastFirst()) as searcher:
        assert (
            list(searcher.search(aa, limit=1).items())
            == searcher.rank("aa", "body", 1)
            == [(200, 200)]
        )
        assert searcher.explain(aa, 200).value == 200


@pytest.mark.parametrize(
    "word", [Prefix("body", "a"), Wildcard("body", "a?"), FuzzyTerm("body", "ax")]
)
@pytest.mark.parametrize("padding", [0, 5001])
def test_an_expanding_word_scores_its_best_term_in_any_segment(word, padding):
    ix = index_of(["aa ab ab ac", "ac ac ac"] + [{"key": "k"}] * padding, ["aa"])
    with open_searcher(ix, TF) as searcher:
        assert [hit.score for hit in searcher.search(word)] == [3, 2, 1]


def test_an_empty_filter_lets_nothing_through():
    with open_searcher(index_of(["aa", "aa"])) as searcher:
        for nothing in (set(), searcher.search(bb), bb):
            assert len(searcher.search(aa, filter=nothing)) == 0
            assert len(searcher.search(aa, mask=nothing)) == 2


@pytest.fixture
def grouped():
    rows = [("aa bb", "p"), ("aa aa bb", "p"), ("aa", "q"), ("aa bb", "r"), ("aa bb", "r")]
    ix = index_of([{"body": body, "group": group} for body, group in rows])
    with open_searcher(ix, TF) as searcher:
        yield searcher


def test_a_filter_and_a_collapse_both_apply(grouped):
    results = grouped.search(aa, filter=bb, collapse="group")
    assert ([hit.docnum for hit in results], len(results)) == ([1, 3], 2)
    assert (results.filtered_count, results.collapsed_counts) == (1, {"p": 1, "r": 1})


def test_a_time_limit_keeps_the_filter_and_the_collapse(grouped):
    inner = grouped.collector(filter=bb, collapse="group")
    limited = collectors.TimeLimitCollector(inner, 60, use_alarm=False)
    grouped.search_with_collector(aa, limited)
    assert ([hit.docnum for hit in limited.results()], len(limited.results())) == ([1, 3], 2)

    by_hand = collectors.FilterCollector(collectors.TopCollector(), bb)
    limited = collectors.TimeLimitCollector(by_hand, 60, use_alarm=False)
    grouped.search_with_collector(aa, limited)
    assert [hit.docnum for hit in limited.results()] == [1, 0, 3, 4]


def test_a_time_limit_that_runs_out_leaves_the_hits_so_far(grouped):
    class AfterTwo(collectors.TimeLimitCollector):
        timedout = property(lambda self: self.child.matcher.id() > 1, lambda self, value: None)

    limited = AfterTwo(grouped.collector(), 60, use_alarm=False)
    with pytest.raises(TimeLimit):
        grouped.search_with_collector(aa, limited)
    assert [hit.docnum for hit in limited.results()] == [1, 0]


def test_groupedby_and_reverse_respect_the_limit(grouped):
    assert grouped.search(aa, groupedby="group", limit=2).scored_length() == 2
    assert [hit.docnum for hit in grouped.search(aa, reverse=True, limit=2)] == [4, 3]


@pytest.mark.parametrize("fragmenter", [None, highlight.SentenceFragmenter(maxchars=10**6)])
def test_highlights_reach_the_end_of_a_long_text(fragmenter):
    with open_searcher(index_of(["bb " * 20_000 + "aa"])) as searcher:
        results = searcher.search(Prefix("body", "a"))
        results.fragmenter = fragmenter or results.fragmenter
        assert results[0].highlights("body").endswith(">aa</b>")


def test_suggestions_are_words():
    schema = fields.Schema(body=fields.TEXT(analysis.StemmingAnalyzer(), stored=True))
    with open_searcher(index_of(["The Library opens", "liberty"], fields=schema)) as searcher:
        assert searcher.suggest("body", "libary") == ["library", "liberty"]


def test_a_column_that_one_segment_lacks_reads_as_empty():
    ix = index_of([{"body": "aa", "group": "p"}], ["aa"], [{"body": "aa", "group": "q"}])
    with open_searcher(ix) as searcher:
        assert [hit["group"] for hit in searcher.search(aa, sortedby="group")] == ["", "p", "q"]


def test_a_parsed_negation_adds_no_score():
    ix = index_of(["aa", "aa bb"])
    with open_searcher(ix, TF) as searcher:
        parsed = qparser.QueryParser("body", ix.schema).parse("aa NOT bb")
        assert list(searcher.search(parsed).items()) == [(0, 1)]
