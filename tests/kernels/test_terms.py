from hypothesis import given
from hypothesis import strategies as st

from whoosh_tfidf.segments.terms import Terms

terms = st.tuples(st.sampled_from([b"", b"sixsix", b"eighteig"]), st.text("ab\0", max_size=3)).map(
    lambda pair: pair[0] + pair[1].encode()
)


@given(st.sets(terms).map(sorted), st.lists(terms))
def test_terms_are_found_as_in_a_list(known, wanted):
    expected = [known.index(term) if term in known else -1 for term in wanted]
    table = Terms.of(known)
    assert list(map(table.number, [*known, *wanted])) == [*range(len(known)), *expected]
    assert [table.rank(term) for term in wanted] == [sum(k < t for k in known) for t in wanted]
