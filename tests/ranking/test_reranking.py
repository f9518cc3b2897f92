import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh import fields, query, scoring

from tests.indexes import assert_same_hits, corpora, example_index, index_of
from tests.reference import ranked
from tests.strategies import any_of, limits, models, rerankers, texts
from whoosh_tfidf import MarkovReranker, MaxTfIdf, open_searcher

OPENERS = [lambda ix: ix.searcher(weighting=MaxTfIdf()), open_searcher]


@given(corpora(), models, rerankers, texts, limits)
def test_rank_equals_the_reference(corpus, model, reranker, words, limit):
    ix, reference = corpus.build()
    first = ranked(reference.scores(model, any_of(words)))
    with open_searcher(ix, model, reranker) as searcher:
        hits = searcher.rank(" ".join(words), "body", limit)
    assert_same_hits(hits, reference.rerank(reranker, any_of(words), first)[:limit])


@given(corpora(), models | st.just(scoring.BM25F()), rerankers, texts)
def test_rerank_follows_any_first_stage_and_leaves_it_alone(corpus, model, reranker, words):
    ix, reference = corpus.build()
    tree = query.Or([any_of(words), any_of(words[::-1], "title")])
    with ix.searcher(weighting=model) as searcher:
        results = searcher.search(tree, limit=None)
        before = list(results.items())
        reranked = reranker.rerank(results)
        assert_same_hits(reranked.items(), reference.rerank(reranker, tree, before))
        assert list(results.items()) == before
        assert len(reranked) == len(before)


@pytest.mark.parametrize("opener", OPENERS)
def test_reranked_results_keep_highlights_length_and_groups(opener):
    with opener(example_index()) as searcher:
        results = searcher.search(any_of(["int", "string"]), limit=3, terms=True)
        reranked = MarkovReranker().rerank(results)
        assert (len(reranked), reranked.scored_length(), reranked[0].docnum) == (4, 3, 1)
        assert reranked[0].highlights("body").count("<b ") == 2
        assert sorted(reranked[0].matched_terms()) == [("body", b"int"), ("body", b"string")]
        grouped = searcher.search(any_of(["int", "string"]), groupedby="category")
        assert MarkovReranker().rerank(grouped).groups() == grouped.groups()


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize(
    "options", [{"sortedby": "category"}, {"scored": False}, {"reverse": True}]
)
def test_rerank_refuses_results_in_another_order(opener, options):
    with opener(example_index()) as searcher, pytest.raises(ValueError, match="relevance order"):
        MarkovReranker().rerank(searcher.search(any_of(["int", "string"]), **options))


def test_without_positions_a_searcher_skips_the_stage_and_a_direct_call_says_why():
    ix = index_of(["aa bb", "bb aa", "cc"], fields=fields.Schema(body=fields.TEXT(phrase=False)))
    with open_searcher(ix, reranker=MarkovReranker()) as searcher, open_searcher(ix) as plain:
        assert searcher.rank("bb aa", "body") == plain.rank("bb aa", "body")
        with pytest.raises(query.QueryError, match=r"positions.*body.*phrase=True"):
            MarkovReranker().rerank(searcher.search(any_of(["bb", "aa"])))


def test_order_needs_no_stored_text_and_ignores_gaps_in_the_numbering():
    ix = index_of([{"title": "bb aa"}, {"title": "aa _ _ _ bb"}, {"title": "cc"}])
    with open_searcher(ix, reranker=MarkovReranker()) as searcher:
        assert [docnum for docnum, _ in searcher.rank("aa bb", "title")] == [1, 0]


def test_sorted_searches_are_not_reranked():
    ix = index_of([{"body": "bb aa", "number": 1}, {"body": "aa bb", "number": 1}, "cc"])
    with open_searcher(ix, reranker=MarkovReranker()) as searcher:
        assert searcher.search(any_of(["aa", "bb"]))[0].docnum == 1
        assert searcher.search(any_of(["aa", "bb"]), sortedby="number")[0].docnum == 0


@pytest.mark.parametrize("opener", OPENERS)
def test_rerank_names_a_closed_searcher(opener):
    with opener(example_index()) as searcher:
        results = searcher.search(any_of(["int", "string"]))
    with pytest.raises(ValueError, match="searcher is closed"):
        MarkovReranker().rerank(results)


def test_the_window_does_not_depend_on_the_limit():
    ix = index_of(["bb aa", "bb aa", "bb aa", "aa bb", "cc"])
    for depth, best in [(4, 3), (3, 0)]:
        with open_searcher(ix, reranker=MarkovReranker(depth=depth)) as searcher:
            assert searcher.search(any_of(["aa", "bb"]), limit=1).docnum(0) == best
            assert searcher.rank("aa bb", "body", 1)[0][0] == best
