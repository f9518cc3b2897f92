from hypothesis import given
from hypothesis import strategies as st

from whoosh_tfidf.segments.terms import Terms

terms = st.tuples(st.sampled_from([b"", b"sixsix", b"eighteig"]), st.text("ab\0", max_size=3)).map(
    lambda pair: pair[0] + pair[1].encode()
)


@given(st.sets(terms).map(sorted), st.lists(terms))
def test_many_terms_are_found_as_in_a_list(known, wanted):
    expected = [known.index(term) if term in known else -1 for term in wanted]
    assert Terms.of(known).find_many(Terms.of([*known, *wanted])).tolist() == [
        *range(len(known)),
        *expected,
    ]
