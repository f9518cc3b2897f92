from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.mining.conftest import NEWS
from tests.mining.reference import Reference, dot
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.space import Space

words = st.tuples(st.sampled_from(["", "eighteig"]), st.text("abж", min_size=1, max_size=3))


@settings(max_examples=15)
@given(st.lists(st.lists(words.map("".join), max_size=12), min_size=2, max_size=3))
def test_the_terms_of_all_segments_are_merged_in_order(make, segments):
    site = make([(" ".join(own), None) for own in segments], "none", commits=len(segments))
    terms = site.snapshot().statistics.field("text").all_terms()
    expected = sorted({word.encode() for own in segments for word in own})
    for numbers, own in zip(terms.numbers, segments, strict=True):
        own = sorted({word.encode() for word in own})
        assert numbers.tolist() == [own.index(term) if term in own else -1 for term in expected]


def test_segments_whose_counts_differ_in_width_are_summed_together(make):
    rows = [(f"{'ant ' * tf}bee", [label]) for tf, label in [(2, "x"), (300, "y"), (70_000, "x")]]
    site, reference = make(rows, "none", commits=3), Reference(rows)
    query = reference.vector(["ant"])
    cosines = {str(n): dot(query, reference.vector(d)) for n, d in enumerate(reference.documents)}
    assert {hit.id: hit.score for hit in site.similar("ant")} == pytest.approx(cosines)
    assert dict(site.classify("ant")) == pytest.approx(reference.ridge(["ant"]), abs=1e-4)


@pytest.mark.parametrize("name", ["posting_starts", "docnums", "tfs"])
def test_sums_over_damaged_postings_stay_inside_their_arrays(make, name):
    """The build that checks every index would raise where another reads past an end."""
    index = make(NEWS).snapshot().statistics
    (part,) = index.field("text").parts
    sound = getattr(part, name)
    noise = np.random.default_rng(0).integers(-200, 200, len(sound)).astype(sound.dtype)
    field = FieldStatistics(index, "text", [replace(part, **{name: noise})])
    matrix = replace(Space(Corpus(index.field("text"), "category")).documents, field=field)
    matrix = replace(matrix, by_document=np.ones(index.size, np.float32))
    total = pytest.approx(matrix.document_sums().sum())
    assert matrix.label_sums()[1].sum() == total
    assert 0 < matrix.sample(np.arange(index.size, dtype=np.int32), index.size).nnz <= len(part.tfs)
