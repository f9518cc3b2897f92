import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mining.conftest import NEWS
from tests.mining.reference import Reference, built, collections, texts
from whoosh_tfidf.index import field
from whoosh_tfidf.mining import classification, matrix, pairs, ridge, ridge_classifier
from whoosh_tfidf.mining import texts as texts_module

methods = pytest.mark.parametrize("method", [None, "markov"])


@given(collections(), st.lists(texts, max_size=4), st.booleans())
def test_both_methods_equal_the_reference_in_pieces_of_any_size(make, collection, queries, tiny):
    site, reference = built(make, collection)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ridge, "_ROUNDS", 9)  # As many as documents, which makes it exact.
        if tiny:
            patch.setattr(field, "_BATCH", 3)
            patch.setattr(pairs, "_SLAB", 3)
            patch.setattr(matrix, "_BLOCK", 5)
            patch.setattr(matrix, "_CELLS_A_POSTING", 1)
            patch.setattr(texts_module, "_SLAB", 3)
            patch.setattr(classification, "_CHARACTERS", 40)
        for method in ("ridge", "markov"):
            for text, ranked in zip(queries, site.classify_many(queries, method), strict=True):
                expected = getattr(reference, method)(text.split())
                assert dict(ranked) == pytest.approx(expected, abs=1e-4)
                assert [s for _, s in ranked] == sorted((s for _, s in ranked), reverse=True)
                assert dict(site.classify(text, method)) == pytest.approx(dict(ranked))


def topics(count):
    """Three categories in turn, whose words overlap."""
    chance = random.Random(0)
    words = (chance.choices(range(n % 3 * 8, n % 3 * 8 + 20), k=6) for n in range(count))
    return [(" ".join(f"w{w}" for w in each), ["xyz"[n % 3]]) for n, each in enumerate(words)]


@pytest.mark.parametrize(
    ("room", "sample"),
    [(360, range(120)), (180, [n for n in range(120) if n // 3 % 2]), (90, [])],
    ids=["all", "every other", "centroids alone"],
)
def test_the_regression_is_near_exact_on_the_sample_that_fits(make, monkeypatch, room, sample):
    monkeypatch.setattr(ridge_classifier, "_MAX_DOCUMENTS_BY_CATEGORIES", room)
    rows = topics(120)
    expected = Reference(rows).ridge(["w9", "w12", "w17"], sample)
    assert dict(make(rows, "none").classify("w9 w12 w17")) == pytest.approx(expected, abs=0.02)


def test_a_sampled_regression_after_deletions_equals_a_rebuild(make, monkeypatch):
    monkeypatch.setattr(ridge_classifier, "_MAX_POSTINGS", 450)
    rows, long = topics(150), " ".join(f"w{n}" for n in range(200))
    changed = make([*rows, (long, ["x"]), (long, ["gone"])], "none", commits=3)
    changed.delete(150, 151)
    expected = dict(make(rows, "none").classify("w9 w12 w17"))
    assert dict(changed.classify("w9 w12 w17")) == pytest.approx(expected, abs=1e-6)


@methods
def test_a_new_or_deleted_document_counts_at_once(make, method):
    site = make(NEWS)
    assert site.classify("a goal in the match", method)[0][0] == "sport"
    site.add([{"id": "new", "text": "violin sonata", "category": "music"}])
    assert site.classify("violins", method)[0][0] == "music"
    site.delete("new")
    assert "music" not in dict(site.classify("violins", method))


@methods
@pytest.mark.parametrize("text", ["", "zebra", "the of", "\ud800"])
def test_unknown_words_go_by_class_size(news, method, text):
    ranked = news.classify(text, method)
    assert [name for name, _ in ranked] == ["sport", "business", "food"]
    assert [score for _, score in ranked] == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_word_order_decides_for_markov_where_the_words_are_the_same(make):
    site = make([("dog bites man", "usual"), ("man bites dog", "news"), ("bread", "food")])
    assert site.classify("man bites dog", "markov")[0][0] == "news"
    assert site.classify("dog bites man", "markov")[0][0] == "usual"


@methods
def test_a_chinese_word_is_known_by_its_parts(make, method):
    site = make([("足球比赛", "sport"), ("球队获胜", "sport"), ("旅行社的管理员", "travel")], "zh")
    assert site.classify("旅行管理", method)[0][0] == "travel"


@methods
def test_a_thousand_categories_are_told_apart(make, method):
    site = make([(f"common own{n} near{n // 2}", f"c{n}") for n in range(1000)], "none")
    ranked = site.classify_many((f"common own{n}" for n in range(0, 1000, 50)), method)
    assert [each[0][0] for each in ranked] == [f"c{n}" for n in range(0, 1000, 50)]
    assert len(ranked[0]) == 1000


def test_more_categories_than_a_byte_holds_equal_the_reference(make):
    rows = [(text, [f"c{n}"]) for n, (text, _) in enumerate(topics(140))]
    expected = Reference(rows).ridge(["w9", "w12", "w17"])
    assert dict(make(rows, "none").classify("w9 w12 w17")) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("rows", [[], [("bread", None)]])
def test_no_labels_is_a_clear_error(make, rows):
    site = make(rows)
    for call in (lambda: site.classify("bread"), site.category_keywords):
        with pytest.raises(ValueError, match="No document has a category"):
            call()


def test_bad_arguments_are_refused(news):
    with pytest.raises(ValueError, match="'ridge' or 'markov'"):
        news.classify("bread", "bayes")
    with pytest.raises(TypeError, match="list of texts"):
        news.classify_many("bread")
    with pytest.raises(TypeError, match="NoneType"):
        news.classify_many(["bread", None])


def test_mining_loads_only_when_it_is_called():
    code = "from whoosh_tfidf import Collection; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "collection.collection" in loaded
    assert "mining" not in loaded


def test_only_classification_loads_scipy(news):
    code = f"""if True:
        import sys, whoosh_tfidf
        site = whoosh_tfidf.Collection.open({str(news.path)!r})
        site.similar(0), site.keywords(0), site.category_keywords(), site.similarity("a", "b")
        print("scipy" in sys.modules, site.classify("bread")[0][0], "scipy" in sys.modules)"""
    assert (
        subprocess.check_output([sys.executable, "-c", code]).split() == b"False food True".split()
    )
