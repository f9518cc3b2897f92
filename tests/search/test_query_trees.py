"""Random queries over random indexes give what the reference gives."""

import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import collectors, sorting

from tests.indexes import assert_same_hits, corpora
from tests.reference import ranked
from tests.strategies import any_of, limits, models, queries, rerankers, texts
from whoosh_tfidf import open_searcher

several_queries = st.lists(queries | texts.map(any_of), min_size=4, max_size=4)


@settings(max_examples=settings().max_examples * 4)
@given(corpora(), models, several_queries, limits)
def test_hits_scores_and_counts_are_exact(corpus, model, trees, limit):
    ix, reference = corpus.build()
    with open_searcher(ix, model) as searcher:
        for tree in trees:
            expected = reference.scores(model, tree)
            results = searcher.search(tree, limit=limit)
            assert_same_hits(results.items(), ranked(expected)[:limit])
            assert len(results) == len(expected)
            assert results.docs() == set(searcher.docs_for_query(tree)) == set(expected)


@given(corpora(), models, rerankers, several_queries, st.none() | queries, st.none() | queries)
def test_filtered_and_reranked_pages_join_into_one_ranking(
    corpus, model, reranker, trees, allow, forbid
):
    ix, reference = corpus.build()
    allowed = set(reference.documents if allow is None else reference.scores(model, allow))
    allowed -= set(() if forbid is None else reference.scores(model, forbid))
    with open_searcher(ix, model, reranker) as searcher:
        for tree in trees:
            scores = {n: s for n, s in reference.scores(model, tree).items() if n in allowed}
            pages = [
                searcher.search_page(tree, number + 1, 2, filter=allow, mask=forbid)
                for number in range(math.ceil(len(scores) / 2))
            ]
            hits = [(hit.docnum, hit.score) for page in pages for hit in page]
            assert_same_hits(hits, reference.rerank(reranker, tree, ranked(scores)))
            assert all(len(page) == len(scores) for page in pages)


def assert_adds_up(node):
    values = [detail["value"] for detail in node["details"]]
    combine = {"sum": sum, "product": math.prod}.get(node["operation"])
    if combine:
        assert node["value"] == pytest.approx(combine(values))
    for detail in node["details"]:
        assert_adds_up(detail)


@given(corpora(), models, st.none() | rerankers, several_queries)
def test_an_explanation_adds_up_to_the_score(corpus, model, reranker, trees):
    ix, _ = corpus.build()
    with open_searcher(ix, model, reranker) as searcher:
        for tree in trees:
            scores = dict(searcher.search(tree, limit=None).items())
            for docnum in range(searcher.doc_count_all()):
                explanation = searcher.explain(tree, docnum)
                assert explanation.value == pytest.approx(scores.get(docnum, 0), rel=1e-9, abs=0)
                assert explanation.description.startswith("no match") == (docnum not in scores)
                assert_adds_up(explanation.as_dict())


@given(corpora(), models, several_queries, limits, st.booleans())
def test_sorting_grouping_and_collapsing_are_exact(corpus, model, trees, limit, reverse):
    ix, reference = corpus.build()
    documents = reference.documents
    with open_searcher(ix, model) as searcher:
        for tree in trees:
            order = [n for n, _ in ranked(reference.scores(model, tree))]

            def found(tree=tree, **options):
                return [hit.docnum for hit in searcher.search(tree, limit=limit, **options)]

            assert found(reverse=True) == order[::-1][:limit]
            keys = {n: (documents[n].group or "", -documents[n].number, n) for n in order}
            by = ["group", sorting.FieldFacet("number", reverse=True)]
            assert (
                found(sortedby=by, reverse=reverse)
                == sorted(keys, key=keys.get, reverse=reverse)[:limit]
            )
            by = ["number", sorting.ScoreFacet()]
            assert found(sortedby=by) == sorted(order, key=lambda n: documents[n].number)[:limit]

            labels = sorting.FieldFacet("category", allow_overlap=True, maptype=sorting.Count)
            results = searcher.search(tree, limit=limit, groupedby=["group", labels])
            assert [hit.docnum for hit in results] == order[:limit]
            groups = {}
            for n in order:
                groups.setdefault(documents[n].group or "", []).append(n)
            # As in Whoosh, a column gives "" for no value, and an index without that column None.
            assert {name or "": docs for name, docs in results.groups("group").items()} == groups
            counts = Counter(label for n in order for label in documents[n].labels or [None])
            assert results.groups("category") == counts

            kept = [
                n for n in order if not documents[n].group or groups[documents[n].group][0] == n
            ]
            assert found(collapse="group") == kept[:limit]
            assert len(searcher.search(tree, limit=limit, collapse="group")) == len(kept)


@given(corpora(), models, several_queries, st.integers(1, 5))
def test_whooshs_own_collectors_see_exact_matches(corpus, model, trees, limit):
    ix, reference = corpus.build()
    with open_searcher(ix, model) as searcher:
        for tree in trees:
            expected = reference.scores(model, tree)
            collector = collectors.TopCollector(limit)
            searcher.search_with_collector(tree, collector)
            results = collector.results()
            best = [score for _, score in ranked(expected)[:limit]]
            assert [hit.score for hit in results] == pytest.approx(best)
            assert [expected[hit.docnum] for hit in results] == pytest.approx(best)
            assert len(results) == len(expected)
