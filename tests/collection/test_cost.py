from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whoosh_tfidf import LimitError
from whoosh_tfidf.query import cost


@pytest.fixture
def site(make, monkeypatch):
    """3,050 words, of which a fifth is 610."""
    monkeypatch.setattr(cost, "MAX_OCCURRENCES", 100)
    return make(*["alpha beta gamma " * 20 + f"rare{number}" for number in range(50)])


@pytest.mark.parametrize(
    "text",
    ["al* be* ga*", '"alpha beta" "beta gamma"', '"alpha beta alpha beta"', "rare1 -al* -be* -ga*"],
)
def test_phrases_and_prefixes_that_read_too_much_are_refused(site, text):
    with pytest.raises(LimitError, match="longer prefixes"):
        site.search(text)
    with pytest.raises(LimitError, match="longer prefixes"):
        site.explain(text, "1")


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ('"alpha beta gamma"', 50),
        ('"alpha beta gamma" rar* rare1* rare2*', 50),
        ('"alpha beta gamma alpha beta gamma rare7"', 1),
        ('"alpha beta alpha absent" "gamma gamma absent"', 0),
        ("+alpha +beta +gamma alpha beta gamma", 50),
    ],
)
def test_one_common_phrase_with_any_rare_ones_is_answered(site, text, total):
    assert site.search(text).total == total


def test_a_small_collection_refuses_nothing_for_its_cost(make):
    assert make("alpha beta gamma").search('a* b* g* "alpha beta" "beta gamma"').total == 1


def test_runs_past_the_cost_count_as_their_words(site, monkeypatch):
    def score(text):
        return site.search(text, reranker=None)[0].score

    monkeypatch.setattr(cost, "MAX_OCCURRENCES", 10_000)
    both = score("alpha-beta beta-gamma rare1")
    monkeypatch.setattr(cost, "MAX_OCCURRENCES", 100)
    assert both > score("alpha-beta beta-gamma rare1") == score("alpha-beta beta gamma rare1")


def test_the_re_ranker_walks_no_more_keywords_than_it_can_afford(site, monkeypatch):
    monkeypatch.setattr(cost, "MAX_OCCURRENCES", 2_500)
    explained = str(site.explain("alpha beta gamma", "1"))
    assert "text:alpha → text:beta" in explained
    assert "→ text:gamma" not in explained


WORDS = st.lists(st.sampled_from(["ant", "bee", "cat"]), max_size=5).map(" ".join)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.fixed_dictionaries({"title": WORDS, "text": WORDS}), min_size=1, max_size=8))
def test_a_phrase_is_found_whichever_of_its_words_is_rarest(make, documents):
    site = make(*documents)
    for phrase in map(" ".join, product(["ant", "bee", "cat"], repeat=3)):
        holders = {str(n) for n, d in enumerate(documents) if any(phrase in v for v in d.values())}
        assert {hit.id for hit in site.search(f'"{phrase}"')} == holders
