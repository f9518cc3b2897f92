import json
import pickle

import pytest
from hypothesis import given, settings

from tests.mining.conftest import NEWS
from tests.mining.reference import built, collections, dot, texts
from whoosh_tfidf import LimitError
from whoosh_tfidf.errors import UnknownDocumentError
from whoosh_tfidf.mining.corpus import MAX_CHARACTERS


@settings(max_examples=20)
@given(collections(), texts, texts)
def test_similarity_and_nearest_documents_equal_the_reference(make, collection, a, b):
    site, reference = built(make, collection)
    found = site.similarity(a, b)
    cosine, order = reference.similarity(a.split(), b.split())
    assert (found.cosine, found.order) == pytest.approx((cosine, order))
    assert found == pytest.approx(0.6 * cosine + 0.4 * order) == site.similarity(b, a)
    assert 0 <= found <= 1 == site.similarity(a, a)

    query = reference.vector(a.split())
    cosines = {str(n): dot(query, reference.vector(d)) for n, d in enumerate(reference.documents)}
    hits = site.similar(text=a, limit=20)
    expected = {id: cosine for id, cosine in cosines.items() if cosine}
    assert {hit.id: hit.score for hit in hits} == pytest.approx(expected, rel=1e-5)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert site.similar(text=a, limit=2) == hits[:2]


def test_reversed_words_keep_the_cosine_and_lose_order(news):
    found = news.similarity("football match goals", "goal match football")
    assert found.cosine == pytest.approx(1)
    assert found.order < 0.7


def test_a_similarity_survives_json_and_pickle(news):
    found = news.similarity("football match", "football final")
    parts = {"similarity": found, "cosine": found.cosine, "order": found.order}
    assert json.loads(json.dumps(found.as_dict())) == parts
    assert pickle.loads(pickle.dumps(found)).as_dict() == parts


def test_texts_without_words_are_alike_only_if_equal(news):
    pairs = [("", ""), ("?", "!"), ("", "bread")]
    assert [news.similarity(a, b) for a, b in pairs] == [1, 0, 0]


def test_long_repetitive_texts_can_be_compared(news):
    found = news.similarity("bread " * 60_000, "bread " * 30_000)
    assert (found.cosine, found.order) == pytest.approx((1, 0.75), rel=1e-4)


def test_a_document_is_not_its_own_neighbour(news):
    assert [hit.id for hit in news.similar("0")] == ["1", "2"]
    assert news.similar("0") == news.similar(0) == news.similar(id="0")
    assert news.similar(NEWS[0][0])[0].score == pytest.approx(1)


def test_a_string_is_a_text_where_it_is_no_id_or_is_named_as_one(make):
    site = make([("room 1", None), ("bread", None), ("bread oven", None)])
    assert [hit.id for hit in site.similar("1")] == ["2"]
    assert [hit.id for hit in site.similar(text="1")] == ["0"]
    assert [hit.id for hit in site.similar("oven " * 2000)] == ["2"]


def test_words_of_unlabelled_documents_find_them(make):
    site = make([*NEWS, ("violin sonata", None), ("violin concerto", None)])
    assert [hit.id for hit in site.similar(6)] == ["7"]


def test_nothing_is_near_where_no_word_is_shared(news, make):
    assert news.similar("") == news.similar("the zebra") == news.similar(0, limit=0) == []
    assert make([]).similar("bread") == []
    assert make([]).similarity("bread oven", "oven bread").cosine == pytest.approx(1)


@pytest.mark.parametrize("method", ["similar", "keywords"])
def test_bad_subjects_are_refused(news, method):
    call = getattr(news, method)
    for arguments in ({}, {"id": "0", "text": "bread"}):
        with pytest.raises(ValueError, match="exactly one"):
            call(**arguments)
    for arguments in ({"id": "bread"}, {"id_or_text": 99}):
        with pytest.raises(UnknownDocumentError):
            call(**arguments)
    with pytest.raises(ValueError, match="limit"):
        call("bread", limit=-1)
    with pytest.raises(TypeError, match="string"):
        call(text=b"bread")


def test_every_method_refuses_a_text_past_the_limit(news):
    text = "x" * (MAX_CHARACTERS + 1)
    for call in (news.similar, news.keywords, news.classify, lambda t: news.similarity("x", t)):
        with pytest.raises(LimitError, match="5,000,000"):
            call(text)
