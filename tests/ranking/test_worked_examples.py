import pytest
from whoosh.analysis import StemmingAnalyzer

from tests.indexes import EXAMPLE, example_index
from tests.strategies import any_of
from whoosh_tfidf import (
    ClassTfIdf,
    CosineTfIdf,
    LengthTfIdf,
    MarkovReranker,
    MaxTfIdf,
    TfIdfIg,
    open_searcher,
    weight_table,
)

CELLS = [("string", 0), ("string", 2), ("bread", 4)]
WEIGHTS = {
    MaxTfIdf(): (0.346574, 0.693147, 1.098612),
    LengthTfIdf(): (0.173287, 0.346574, 0.274653),
    CosineTfIdf(): (0.408248, 0.620650, 0.385818),
    TfIdfIg("category"): (0.231049, 0.462098, 1.008851),
    TfIdfIg("category", gain="ratio"): (0.231049, 0.462098, 1.098612),
    TfIdfIg("category", normalize="cosine"): (0.408248, 0.831549, 0.736708),
    ClassTfIdf("category"): (0.203623, 0.174534, 0.413228),
}


def close_to(expected):
    return pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("model", WEIGHTS, ids=repr)
def test_every_way_in_gives_the_published_weights(model):
    texts, labels = zip(*EXAMPLE, strict=True)
    table = weight_table(texts, weighting=model, categories=labels)
    ix = example_index()
    with ix.searcher(weighting=model) as stock, open_searcher(ix, model) as fast:
        for (word, docnum), weight in zip(CELLS, WEIGHTS[model], strict=True):
            assert table[word][docnum] == close_to(weight)
            assert dict(stock.search(any_of([word])).items())[docnum] == close_to(weight)
            assert dict(fast.rank(word, "body"))[docnum] == close_to(weight)


@pytest.mark.parametrize(
    ("text", "first", "second"), [("string int", 0.866667, 0.7), ("int string", 1.0, 0.566667)]
)
def test_keyword_order_gives_the_published_scores(text, first, second):
    expected = [(1, close_to(first)), (0, close_to(second))]
    expected += [(2, close_to(0.433333)), (3, close_to(0.433333))]
    ix = example_index()
    with open_searcher(ix, MaxTfIdf(), MarkovReranker()) as searcher:
        assert searcher.rank(text, "body") == expected
    with ix.searcher(weighting=MaxTfIdf()) as searcher:
        results = searcher.search(any_of(text.split()), limit=100)
        assert list(MarkovReranker().rerank(results).items()) == expected


def test_length_normalisation_of_two_documents():
    table = weight_table(["a b c d e", "a b c f g h i"], ["e", "f"], LengthTfIdf())
    assert table == {"e": {0: close_to(0.138629)}, "f": {1: close_to(0.099021)}}


def test_gain_tells_apart_words_that_share_an_idf():
    spreads = {"only": (5, 0, 0), "two": (3, 2, 0), "all": (2, 2, 1)}
    texts = [
        " ".join(word for word, counts in spreads.items() if member < counts[label])
        for label in range(3)
        for member in range(5)
    ]
    table = weight_table(texts, spreads, TfIdfIg("c"), [n // 5 for n in range(15)])
    gains = [table[word][0] / 1.098612 for word in spreads]
    assert gains == close_to([0.918296, 0.270995, 0.030353])


def test_the_collection_wide_maximum_gives_factors_of_one_and_a_quarter():
    table = weight_table(["w w w w", "w", "other"], ["w"], MaxTfIdf(over="collection"))
    assert table["w"] == {0: close_to(0.405465), 1: close_to(0.405465 / 4)}


def test_a_table_keeps_words_as_passed_and_drops_none():
    texts = ["A cat", "The Cats", "dogs"]
    assert list(weight_table(texts)) == ["a", "cat", "cats", "dogs", "the"]
    table = weight_table(texts, ["CATS", "bird"], analyzer=StemmingAnalyzer())
    assert table == {"CATS": {0: close_to(0.405465), 1: close_to(0.405465)}, "bird": {}}
    assert weight_table([], ["x"]) == {"x": {}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"texts": "one string"}, "texts must be a list"),
        ({"words": "word"}, "words must be a list"),
        ({"weighting": TfIdfIg("c")}, "needs labels"),
        ({"categories": ["x", "y"]}, "1 texts, but 2 categories"),
    ],
)
def test_a_table_names_a_bad_argument(arguments, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        weight_table(**{"texts": ["text"]} | arguments)
