"""The scoring kernel gives what adding everything up in Python gives, and trusts no array."""

import random
from collections import Counter

import numpy as np
import pytest

from tests.reference import ranked
from whoosh_tfidf.kernels.scoring import Part, PostingList, ScoreList, TopK, combine, intersect


def part_of(first, live, docnums, weights):
    count = len(docnums)
    arrays = np.array(docnums, np.uint32), np.arange(count, dtype=np.uint32), np.ones(count, "f4")
    weights = np.array(weights, float)
    ends, bounds = np.array([0, count]), (weights.min(initial=0), weights.max(initial=0))
    return Part(first, np.array(live, np.uint8), (ends, ends), arrays, (weights, weights), bounds)


def random_term(rng, live, cuts):
    """A list over several segments, and its live scores."""
    size = len(live)
    docnums = sorted(rng.sample(range(size), min(size, rng.choice([0, 1, 7, 60, 300, 1500]))))
    weight = rng.choice([1e-5, 0.3, 1.0, 1.0, 2.0, 7.5])
    # Few distinct values make many ties.
    values = rng.choice(
        [[1], [1, 1 / 2, 1 / 3, 2 / 3], [0, 1], [rng.random() ** 4 for _ in range(99)]]
    )
    if rng.random() < 0.03:
        values = [-1, 1]
    weights = {docnum: rng.choice(values) for docnum in docnums}
    parts = []
    for first, stop in zip([0, *cuts], [*cuts, size], strict=True):
        own = [docnum for docnum in docnums if first <= docnum < stop]
        parts.append(
            part_of(first, live[first:stop], [d - first for d in own], [*map(weights.get, own)])
        )
    scores = ScoreList(PostingList(parts, [0] * len(parts), size), weight)
    return scores, {docnum: weight * value for docnum, value in weights.items() if live[docnum]}


def random_index(rng, size):
    live = [rng.random() > 0.1 for _ in range(size)]
    cuts = sorted(rng.sample(range(1, size), 3))
    return [random_term(rng, live, cuts) for _ in range(20)]


# The larger sizes have blocks of several documents, which segments cut through.
@pytest.mark.parametrize(("size", "queries"), [(63, 60), (1024, 60), (3001, 60), (70_001, 25)])
def test_the_best_documents_are_exact(size, queries):
    rng = random.Random(size)
    vocabulary, top_k = random_index(rng, size), TopK(size)
    for _ in range(queries):
        terms = rng.choices(vocabulary, k=rng.choice([1, 2, 2, 3, 5, 9, 20]))
        boosts = [rng.choice([1, 1, 2.5, 0]), *[1] * (len(terms) - 1)]
        allowed = rng.choice([None, np.arange(size) % 3 == 0, np.arange(size) % 97 == 0])
        sums = Counter()
        for (_, scores), boost in zip(terms, boosts, strict=True):
            sums.update({d: s * boost for d, s in scores.items() if allowed is None or allowed[d]})
        limit = rng.choice([1, 10, 17, 100, 200])
        lists = [term.times(boost) for (term, _), boost in zip(terms, boosts, strict=True)]
        top, expected = top_k.of_sum(lists, limit, allowed), ranked(sums)[:limit]
        assert [docnum for docnum, _ in top] == [docnum for docnum, _ in expected]
        assert [score for _, score in top] == pytest.approx([s for _, s in expected], rel=1e-12)


def test_a_winner_is_kept_though_a_bound_rounds_each_of_its_scores():
    """Document 7 beats its rivals by far less than one step of a row."""
    size, terms = 4096, []
    for number in range(8):
        weights = np.full(size, 1 / 16)
        weights[8:40], weights[7], weights[100 + number] = 1, 1 + 1e-7, 3
        terms.append(
            ScoreList(PostingList([part_of(0, [1] * size, range(size), weights)], [0], size), 1)
        )
    assert [docnum for docnum, _ in TopK(size).of_sum(terms, 2, None)] == [7, 8]


def test_lists_are_read_intersected_and_combined_as_dicts_are():
    rng, size = random.Random(5), 2000
    vocabulary = random_index(rng, size)
    for _ in range(30):
        lists, scores = zip(*rng.sample(vocabulary, 3), strict=True)
        anywhere = sorted(set().union(*scores))
        held = {d: [own[d] for own in scores if d in own] for d in anywhere}
        expected = [
            (lists[0].read(), scores[0]),
            (combine(lists, size, False), {d: sum(values) for d, values in held.items()}),
            (combine(lists, size, True), {d: max(values) for d, values in held.items()}),
            (intersect([*lists]), {d: sum(own) for d, own in held.items() if len(own) == 3}),
        ]
        for (docnums, found), wanted in expected:
            assert docnums.tolist() == list(wanted)
            assert found.tolist() == pytest.approx(list(wanted.values()))
        rng.shuffle(anywhere)
        found = lists[0].find(np.array(anywhere, np.int64))[1]
        assert found.tolist() == pytest.approx([scores[0].get(d, 0) for d in anywhere])


@pytest.mark.parametrize(
    "fault",
    [
        {"docnums": [0, 4]},
        {"docnums": [2, 1]},
        {"docnums": [1, 1]},
        {"shapes": [0, 2]},
        {"shapes": [0]},
        {"starts": [0, 3]},
        {"starts": [-1, 2]},
        {"starts": [2, 0]},
        {"starts": [0]},
        {"live": [1] * 5},
    ],
    ids=str,
)
def test_arrays_that_point_outside_themselves_are_refused(fault):
    given = {"live": [1] * 4, "starts": [0, 2], "docnums": [0, 3], "shapes": [0, 1]} | fault
    types = np.uint8, np.int64, np.uint32, np.uint32
    live, starts, docnums, shapes = map(np.array, given.values(), types)
    postings, weights = (docnums, shapes, np.ones(2, "f4")), np.ones(2)
    with pytest.raises(IndexError):
        PostingList([Part(0, live, (starts, starts), postings, (weights, weights), (0, 1))], [0], 4)
