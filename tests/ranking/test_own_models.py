"""Models share cached weights only while their settings are equal."""

from dataclasses import dataclass

from tests.indexes import example_index
from whoosh_tfidf import Weighting, open_searcher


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
