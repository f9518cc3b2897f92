"""A user's own stage, through each way in."""

from dataclasses import dataclass

import pytest
from whoosh import query

from tests.indexes import index_of
from whoosh_tfidf import Collection, InputError, Stage, open_searcher

TEXTS = ["red " * (9 - number) + "wine " * number + "glass" for number in range(8)]


@dataclass
class Scaled(Stage):
    """Multiplies each score by a function of the document."""

    factor: object
    depth: int = 100

    def rescore(self, hits):
        self.text = hits.request.text
        return hits.scores * [self.factor(document) for document in hits.documents()]


@pytest.fixture
def site(tmp_path):
    with Collection.create(tmp_path) as site:
        site.add({"id": n, "text": text, "year": 2000 + n} for n, text in enumerate(TEXTS))
        site.add([{"id": "other", "text": "beer", "year": 2000}])
        yield site


def recency(document):
    return 10.0 ** (document["year"] - 2000)


def test_a_stage_gets_the_text_and_the_documents_even_for_one_word(site):
    stage = Scaled(recency)
    before = {hit.id: hit.score for hit in site.search("red")}
    page = site.search("red", reranker=stage)
    assert stage.text == "red"
    assert [hit.id for hit in page] == list("76543210")
    assert [hit.score for hit in page] == pytest.approx(
        [before[h.id] * 10 ** int(h.id) for h in page]
    )


@pytest.mark.parametrize("factor", [recency, lambda d: 1 / recency(d), lambda d: -recency(d)])
def test_hits_past_the_depth_stay_behind_and_explanations_agree(site, factor):
    options = {"reranker": ["smoothed", Scaled(factor, depth=3)]}
    before, page = site.search("red wine"), site.search("red wine", **options)
    assert [hit.id for hit in page[3:]] == [hit.id for hit in before[3:]]
    assert [hit.score for hit in page] == sorted((hit.score for hit in page), reverse=True)
    assert [h.id for n in range(8) for h in site.search("red wine", 1, n, **options)] == [
        h.id for h in page
    ]
    for hit in page:
        assert site.explain("red wine", hit.id, **options).value == pytest.approx(hit.score)


def test_rank_and_whooshs_search_run_the_same_stage():
    stage = Scaled(lambda document: 10.0 ** document["body"].count("wine"))
    with open_searcher(index_of([*TEXTS, "beer"]), reranker=stage) as searcher:
        ranked = searcher.rank("red", "body")
        assert [docnum for docnum, _ in ranked] == [7, 6, 5, 4, 3, 2, 1, 0]
        assert list(searcher.search(query.Term("body", "red")).items()) == ranked


def test_a_stage_that_gives_no_number_is_named(site):
    with pytest.raises(InputError, match="Scaled must give a finite score"):
        site.search("red", reranker=Scaled(lambda _: float("nan")))


def test_a_stage_may_change_the_scores_in_place(site):
    class InPlace(Stage):
        depth = 3

        def rescore(self, hits):
            hits.scores *= 0.1
            return hits.scores

    plain = [hit.score / 10 for hit in site.search("red", reranker=None)]
    assert [hit.score for hit in site.search("red", reranker=InPlace())] == pytest.approx(plain)
