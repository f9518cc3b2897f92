"""The loops over places and texts agree with plain Python, and trust no array."""

import html

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whoosh_tfidf.kernels.counting import lowest, tally
from whoosh_tfidf.kernels.positions import SegmentPositions, add_transitions, following, read_places
from whoosh_tfidf.kernels.snippets import best_passages, cut, marked_html

spots = st.sets(st.tuples(st.integers(0, 2), st.integers(0, 14))).map(sorted)


def places(pairs):
    return np.array([row << 32 | position for row, position in pairs], np.int64)


@given(spots, spots, st.integers(1, 4), st.lists(st.integers(0, 15), min_size=3, max_size=3))
def test_a_word_follows_another_within_the_slop_and_the_same_text(earlier, later, slop, seams):
    expected = [
        (row, to)
        for row, to in later
        if any(r == row and 0 < to - at <= slop and not at < seams[row] <= to for r, at in earlier)
    ]
    found = following(places(earlier), places(later), slop, np.array(seams))
    assert found.tolist() == places(expected).tolist()


@given(spots, spots)
def test_transitions_weigh_each_gap_in_reach(earlier, later):
    weights, sums = np.arange(1.0, 7.0), np.zeros(3)
    add_transitions(places(earlier), places(later), -2, weights, sums)
    gaps = [(row, to - at) for row, at in earlier for other, to in later if row == other]
    assert sums.tolist() == [
        sum(weights[gap + 2] for row, gap in gaps if row == own and -2 <= gap <= 3)
        for own in range(3)
    ]


@pytest.mark.parametrize("width", [np.uint8, np.uint16, np.uint32])
def test_positions_are_read_from_the_nearest_mark(width):
    tfs, positions = np.array([2, 1, 3, 1, 2], width), np.arange(9, dtype=width)
    segment = SegmentPositions(10, tfs, positions, np.array([0, 3, 7]), 2)
    found = read_places([segment], np.array([9, 4, 1]), np.array([4, -1, 1]))
    assert found.tolist() == places([(0, 7), (0, 8), (2, 2)]).tolist()


@pytest.mark.parametrize(("marks", "posting"), [([0], 2), ([0, 8], 2), ([0, -1], 2), ([0, 3], 3)])
def test_positions_outside_their_array_are_refused(marks, posting):
    tfs, positions = np.array([2, 1, 3], np.uint8), np.arange(6, dtype=np.uint8)
    with pytest.raises(IndexError):
        segment = SegmentPositions(10, tfs, positions, np.array(marks), 2)
        read_places([segment], np.array([0]), np.array([posting]))


def test_the_best_window_has_the_most_weight_and_lies_in_the_text():
    found = places([(0, 1), (0, 100), (0, 110), (0, 300), (0, 301), (0, 302), (2, 5)])
    owners, weights = np.array([2, 1, 0, 0, 1, 2, 0]), np.array([1.0, 1.0, 1.5])
    passages = best_passages(found, owners, weights, np.array([200, 50, 50]))
    assert passages == [(100, [1, 100, 110]), (0, []), (5, [5])]


@given(
    st.binary(max_size=60),
    st.binary(max_size=30),
    st.integers(-2, 60),
    st.lists(st.integers(-2, 20)),
)
def test_damaged_text_and_offsets_still_give_matches_inside_the_snippet(
    text, offsets, anchor, matches
):
    snippet, found = cut(text, offsets, anchor, matches)
    assert all(0 <= start <= end <= len(snippet) for start, end in found)


@given(st.text("a<>&\"'é", min_size=4))
def test_html_is_escaped_inside_and_outside_marks(text):
    before, inside, after = map(html.escape, (text[:1], text[1:3], text[3:]))
    assert marked_html(text, [(1, 3)]) == f"{before}<mark>{inside}</mark>{after}"


@given(st.lists(st.integers(-1, 5)), st.integers(0, 6))
def test_codes_are_counted_and_picked_as_by_sorting(values, limit):
    codes = np.array(values, np.int32)
    counts = {(value, values.count(value)) for value in values if value >= 0}
    assert tally(codes) == sorted(counts, key=lambda pair: (-pair[1], pair[0]))
    assert (
        lowest(codes, limit).tolist() == sorted(range(len(values)), key=values.__getitem__)[:limit]
    )
