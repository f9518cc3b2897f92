"""One contract for every model, through a stock searcher and through `rank`."""

import logging
import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import fields, query, scoring

from tests.indexes import WORDS, Corpus, assert_same_hits, corpora, example_index, index_of
from tests.reference import ranked
from tests.strategies import MODELS, any_of, limits, models, texts
from whoosh_tfidf import (
    Bm25,
    LengthTfIdf,
    MarkovReranker,
    MaxTfIdf,
    TfIdfIg,
    UnknownFieldError,
    Weighting,
    open_searcher,
    weight_table,
)


@pytest.mark.parametrize("model", MODELS, ids=repr)
@settings(max_examples=settings().max_examples // 2)
@given(corpora(), texts, st.sampled_from(["body", "title"]), limits)
def test_scores_equal_the_reference(model, corpus, words, field, limit):
    ix, reference = corpus.build()
    expected = reference.scores(model, any_of(words, field))
    with open_searcher(ix, model) as searcher:
        assert_same_hits(searcher.rank(" ".join(words), field, limit), ranked(expected)[:limit])
    with ix.searcher(weighting=model) as searcher:
        results = searcher.search(any_of(words, field), limit=limit)
    # Whoosh orders sums that are equal on paper by their last bits, so compare scores by rank.
    best = pytest.approx([score for _, score in ranked(expected)[:limit]], rel=1e-5, abs=0)
    assert [score for _, score in results.items()] == best
    assert [expected[docnum] for docnum, _ in results.items()] == best
    assert all(0 < score < math.inf for _, score in results.items())


@given(corpora(), models, texts)
def test_segments_and_deletions_score_like_a_rebuild(corpus, model, words):
    ix, reference = corpus.build()
    rebuilt, _ = Corpus([list(reference.documents.values())], set()).build()
    renumbered = {docnum: new for new, docnum in enumerate(reference.documents)}
    with open_searcher(ix, model) as old, open_searcher(rebuilt, model) as new:
        hits = [(renumbered[docnum], score) for docnum, score in old.rank(" ".join(words), "body")]
        assert_same_hits(hits, new.rank(" ".join(words), "body"))


@given(corpora(), st.sampled_from(WORDS))
def test_gain_is_bounded_and_ignores_label_names(corpus, word):
    documents = [document for part in corpus.segments for document in part]
    bodies = [" ".join(document.tokens("body")) for document in documents]
    labels = [document.labels for document in documents]
    renamed = [[{"x": "z", "y": "a", "z": "m"}[label] for label in item] for item in labels]
    gained = weight_table(bodies, [word], TfIdfIg("c"), labels)[word]
    assert gained == pytest.approx(weight_table(bodies, [word], TfIdfIg("c"), renamed)[word])
    plain = weight_table(bodies, [word])[word]
    assert all(0 < gained[number] <= plain[number] * math.log2(3) + 1e-12 for number in plain)


def test_a_word_in_every_document_still_matches_and_is_ordered():
    with index_of(["aa bb bb", "aa aa", "aa bb bb bb"]).searcher(weighting=MaxTfIdf()) as searcher:
        hits = searcher.search(any_of(["aa", "zz", "yy"])).items()
        assert_same_hits(hits, [(1, 1e-9), (0, 0.5e-9), (2, 1e-9 / 3)])


@pytest.mark.parametrize("opener", [lambda ix, model: ix.searcher(weighting=model), open_searcher])
def test_multi_weighting_gives_each_field_its_model(opener):
    ix = index_of([{"body": "aa bb bb", "title": "aa cc"}, "cc"], [{"body": "aa", "title": "dd"}])
    model = scoring.MultiWeighting(MaxTfIdf(), title=LengthTfIdf())
    with opener(ix, model) as searcher:
        results = searcher.search(query.Term("body", "aa") | query.Term("title", "aa"))
    expected = [(0, 0.5 * math.log(1.5) + 2 * 0.5 * math.log(3)), (2, math.log(1.5))]
    assert_same_hits(results.items(), expected)


def test_a_matcher_made_on_the_top_searcher_scores_global_numbers():
    with index_of(["bb", "aa bb bb"], ["aa", "bb"]).searcher(weighting=MaxTfIdf()) as searcher:
        matcher = query.Term("body", "aa").matcher(searcher)
        matcher.skip_to(2)
        assert (matcher.id(), matcher.score()) == (2, pytest.approx(math.log(2)))


class ShareOfBest(Weighting):
    """Not elementwise, not a dataclass, and changeable."""

    def __init__(self, power):
        self.power = power

    def weights(self, term):
        return (term.tf / term.tf.max()) ** self.power


def test_a_users_model_is_given_one_term_at_a_time_and_may_change():
    ix, model = index_of(["aa aa aa aa", "aa ab"], ["aa aa"]), ShareOfBest(1)
    for model.power in (1, 2):
        with open_searcher(ix, model) as searcher:
            hits = searcher.search(query.Prefix("body", "a")).items()
            assert_same_hits(hits, [(0, 1), (1, 1), (2, 0.5**model.power)])
            assert searcher.rank("aa", "body")[-1] == (1, 0.25**model.power)


@dataclass(frozen=True)
class Fixed(Weighting):
    value: float

    def weights(self, term):
        return self.value


def test_a_users_model_gets_the_floor_and_may_not_give_nan():
    assert weight_table(["a b b"], weighting=Fixed(-1)) == {"a": {0: 0.5e-9}, "b": {0: 1e-9}}
    with pytest.raises(ValueError, match="not a finite number"):
        weight_table(["a"], weighting=Fixed(np.nan))


def test_fewer_than_two_labels_give_a_gain_of_one_and_one_warning(caplog):
    ix = index_of([{"body": "aa bb", "category": "only"}, "bb", "cc"])
    with caplog.at_level(logging.WARNING):
        for word in ("aa", "bb"):
            with (
                ix.searcher(weighting=TfIdfIg("category")) as stock,
                open_searcher(ix, MaxTfIdf()) as plain,
            ):
                assert_same_hits(stock.search(any_of([word])).items(), plain.rank(word, "body"))
    assert caplog.text.count("fewer than two labels") == 1


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (fields.TEXT(stored=True), ["Two words", "Two words", "Two other", ""]),
        (fields.ID(), ["x", "x", "y", ""]),
        (fields.ID(sortable=True), [["x", "x"], "x", "y", None]),
        (fields.TEXT(sortable=True), ["a b", "a b", "a c", None]),
        (fields.KEYWORD(stored=True, lowercase=True), ["X", "x x", "y", " "]),
        (fields.NUMERIC(sortable=True), [0, 0, 1, None]),
        (fields.BOOLEAN(stored=True), [False, False, True, None]),
        (fields.STORED(), [["x"], ("x",), 7, []]),
    ],
)
def test_labels_come_from_any_kind_of_field(kind, values):
    rows = zip(["aa", "aa", "bb", "aa"], values, strict=True)
    schema = fields.Schema(body=fields.TEXT, label=kind)
    ix = index_of([{"body": body, "label": label} for body, label in rows], fields=schema)
    with open_searcher(ix, TfIdfIg("label")) as searcher:
        assert searcher.rank("bb", "body") == [(2, pytest.approx(math.log(4) * 0.918296))]


def test_an_unknown_category_field_lists_the_fields():
    ix = example_index()
    with pytest.raises(UnknownFieldError, match=r"No field 'topic'.*body, category"):
        open_searcher(ix, TfIdfIg("topic"))
    with ix.searcher(weighting=TfIdfIg("topic")) as stock, pytest.raises(KeyError, match="topic"):
        stock.search(any_of(["int"]))


@pytest.mark.parametrize(
    ("kind", "setting", "value"),
    [
        (MaxTfIdf, "smoothing", 1.5),
        (MaxTfIdf, "smoothing", math.nan),
        (MaxTfIdf, "over", "corpus"),
        (Bm25, "k1", -1),
        (Bm25, "b", "0.5"),
        (TfIdfIg, "field", ""),
        (lambda **options: TfIdfIg("c", **options), "gain", "chi"),
        (lambda **options: TfIdfIg("c", **options), "normalize", None),
        (MarkovReranker, "alpha", 2),
        (MarkovReranker, "depth", 0),
        (MarkovReranker, "depth", 2.5),
    ],
)
def test_a_bad_setting_is_named(kind, setting, value):
    with pytest.raises(ValueError, match=f"^{setting} must"):
        kind(**{setting: value})
