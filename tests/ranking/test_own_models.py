"""Models share cached weights only while their settings are equal."""

from dataclasses import dataclass

import numpy as np
import pytest

from tests.indexes import assert_same_hits, example_index
from whoosh_tfidf import Weighting, open_searcher, separable


@dataclass(frozen=True, slots=True)
class Slotted(Weighting):
    factor: float

    def weights(self, term):
        return term.tf * self.factor


@dataclass
class Changeable(Weighting):
    factor: float
    extra: object = None

    def weights(self, term):
        return term.tf * self.factor


def best_score(ix, model, word="bake"):
    with open_searcher(ix, model) as searcher:
        return searcher.rank(word, "body")[0][1]


def test_settings_in_slots_tell_models_apart():
    ix = example_index()
    assert [best_score(ix, Slotted(factor)) for factor in (2, 3)] == [2, 3]


def test_changing_a_model_leaves_its_former_equals_alone():
    ix, model = example_index(), Changeable(2)
    assert best_score(ix, model) == 2
    model.factor = 3
    assert best_score(ix, model) == 3
    assert best_score(ix, Changeable(2), "grams") == 2


def test_a_setting_need_not_be_hashable():
    ix = example_index()
    for extra in ({"a"}, Slotted([1]), Changeable(1)):
        assert best_score(ix, Changeable(2, extra)) == 2


@dataclass(frozen=True)
class Rooted(Weighting):
    offset: float = 1.0

    def weights(self, term):
        return (self.offset + np.log(term.tf)) / np.sqrt(term.length) * term.idf * term.cf


class SeparableRooted(Rooted):
    weights = separable(lambda self, term: Rooted.weights(self, term))


# With no offset, a word that is there once weighs 0 and takes the floor.
@pytest.mark.parametrize("offset", [1.0, 0.0])
def test_a_separable_model_ranks_as_it_does_without_the_promise(offset):
    ix = example_index()
    for text in ("string int", "music bread convert"):
        expected = open_searcher(ix, Rooted(offset)).rank(text, "body")
        assert_same_hits(open_searcher(ix, SeparableRooted(offset)).rank(text, "body"), expected)
