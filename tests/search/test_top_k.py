"""Each shortcut to the best documents gives what adding everything up in Python gives."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.reference import ranked
from whoosh_tfidf.searcher import top_k
from whoosh_tfidf.weighting.matches import Matches

FREE, DEAR = 0.0, 1e12
# The costs that force each way.
COSTS = {
    "_sketch": {
        "_ADD_A_POSTING": DEAR,
        "_LOOK_UP_A_POSTING": DEAR,
        "_START_A_SKETCH": -DEAR * DEAR,
    },
    "_look_up": {"_ADD_A_POSTING": DEAR, "_START_A_SKETCH": DEAR * DEAR},
    "_add_all": {"_ADD_A_POSTING": FREE},
}


def random_term(rng, size):
    docnums = sorted(rng.sample(range(size), rng.choice([0, 1, 7, 60, 300, size // 3, size])))
    weight = rng.choice([1e-5, 0.3, 1.0, 1.0, 2.0, 7.5])
    # Few distinct values make many ties.
    values = rng.choice([[1], [1, 1 / 2, 1 / 3, 2 / 3], [0, 1], [rng.random() for _ in range(99)]])
    if rng.random() < 0.03:
        values = [-1, 1]
    scores = [weight * rng.choice(values) for _ in docnums]
    return Matches.of_term(np.array(docnums, np.intp), np.array(scores, float), signed=True)


@pytest.mark.parametrize("way", COSTS)
def test_every_way_gives_the_exact_top(way, monkeypatch):
    for name, cost in COSTS[way].items():
        monkeypatch.setattr(top_k, name, cost)
    real, answers = getattr(top_k, way), []
    monkeypatch.setattr(top_k, way, lambda *args: answers.append(real(*args)) or answers[-1])
    rng = random.Random(way)
    for size in (1023, 1024, 3001):
        vocabulary = [random_term(rng, size) for _ in range(30)]
        for _ in range(60):
            terms = rng.choices(vocabulary, k=rng.choice([1, 2, 2, 3, 5, 9, 20]))
            terms[0] = terms[0].times(rng.choice([1, 1, 2.5]))
            sums = Counter()
            for term in sorted(terms, key=len):
                sums.update(dict(term.pairs()))
            limit = rng.choice([1, 10, 17, 100, 200])
            top = top_k.top_of_sum(terms, limit, size)
            expected = ranked(sums)[:limit]
            assert top.docnums.tolist() == [docnum for docnum, _ in expected]
            assert top.scores.tolist() == pytest.approx([score for _, score in expected], rel=1e-12)
    assert sum(answer is not None for answer in answers) > 30


def test_a_sketch_keeps_a_winner_whose_every_score_is_rounded_down():
    """Document 0 has eight scores just under a level; its rivals have scores right on one."""
    size, level = 4096, 1 / 16
    terms = []
    for number in range(8):
        scores = np.full(size, level)
        scores[1:40] = 1 + (level if number < 7 else 0)
        scores[0] = 1 + 0.99 * level
        scores[100 + number] = 3
        terms.append(Matches.of_term(np.arange(size), scores, signed=False))
    assert top_k._sketch(terms, 8, 1, size).docnums.tolist() == [0]
