import pytest
from hypothesis import given, settings

from tests.mining.reference import built, collections, mean, texts
from whoosh_tfidf.mining import matrix


@settings(max_examples=20)
@given(collections(), texts)
def test_keywords_equal_the_reference(make, collection, text):
    site, reference = built(make, collection)
    assert dict(site.keywords(text=text)) == pytest.approx(reference.tf_idf(text.split()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matrix, "_BLOCK", 3)
        found, first = site.category_keywords(), site.category_keywords(1)
    assert found.keys() == reference.sizes.keys()
    for label, words in found.items():
        others = (d for k in reference.sizes if k != label for d in reference.members(k))
        outside = mean(list(map(reference.vector, others)))
        marks = {w: x - outside.get(w, 0) for w, x in reference.centroid(label).items()}
        assert dict(words) == pytest.approx({w: x for w, x in marks.items() if x > 1e-9}, abs=1e-6)
        assert first[label] == words[:1]


def test_keywords_are_words_without_stop_words_or_numbers(news):
    words = [word for word, _ in news.keywords(4)]
    assert words == ["fell", "cut", "shares", "companies", "profits"]
    assert news.keywords(4, limit=2) == news.keywords(id="4")[:2]


def test_a_word_that_the_index_lacks_is_not_given_as_a_stem(news):
    assert [word for word, _ in news.keywords("Libraries, libraries, bread")] == [
        "libraries",
        "bread",
    ]


def test_categories_are_marked_by_readable_words(news):
    found = news.category_keywords(3)
    assert {word for word, _ in found["business"]} == {"companies", "profits", "shares"}
    assert news.category_keywords(0) == {"business": [], "food": [], "sport": []}


def test_a_piece_of_a_chinese_word_does_not_mark_a_category(make):
    site = make([("旅行社", "travel"), ("足球", "sport")], "zh")
    assert [word for word, _ in site.category_keywords()["travel"]] == ["旅行社"]
