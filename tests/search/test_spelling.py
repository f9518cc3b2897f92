from functools import cache

from hypothesis import given
from hypothesis import strategies as st
from whoosh import fields

from tests.indexes import index_of
from whoosh_tfidf import open_searcher
from whoosh_tfidf.index.spelling import terms_near

words = st.text("abé字", min_size=1, max_size=6)


@cache
def distance(a, b, swaps):
    if not a or not b:
        return len(a + b)
    ways = [(a[1:], b, 1), (a, b[1:], 1), (a[1:], b[1:], a[0] != b[0])]
    if swaps and len(a) > 1 and a[:2] == b[:2][::-1]:
        ways.append((a[2:], b[2:], 1))
    return min(distance(left, right, swaps) + cost for left, right, cost in ways)


@given(
    st.lists(st.lists(words, min_size=8, max_size=30), min_size=1, max_size=2),
    st.lists(words, min_size=3),
)
def test_near_terms_are_those_within_the_distance(segments, typed):
    ix = index_of(
        *([" ".join(part)] for part in segments), fields=fields.Schema(body=fields.KEYWORD)
    )
    vocabulary = sorted({word for part in segments for word in part})
    with open_searcher(ix) as searcher:
        for word in typed:
            for edits, prefix, swaps in [(1, 0, True), (1, 0, False), (2, 1, True), (2, 0, False)]:
                near = terms_near(searcher.statistics.field("body"), word, edits, prefix, swaps)
                assert [term.decode() for term in near.tolist()] == [
                    other
                    for other in vocabulary
                    if other.startswith(word[:prefix]) and distance(word, other, swaps) <= edits
                ]
