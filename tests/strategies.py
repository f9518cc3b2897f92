"""Every model and re-ranker, and random query trees. A new model is tested by being listed."""

from hypothesis import strategies as st
from whoosh import query as q

from tests.indexes import WORDS
from whoosh_tfidf import (
    BlendedTfIdf,
    Bm25,
    ClassTfIdf,
    CosineTfIdf,
    LengthTfIdf,
    MarkovReranker,
    MaxTfIdf,
    SmoothedMarkovReranker,
    TfIdfIg,
)

MODELS = [
    MaxTfIdf(),
    MaxTfIdf(smoothing=0.4),
    MaxTfIdf(over="collection"),
    LengthTfIdf(),
    CosineTfIdf(),
    TfIdfIg("category"),
    TfIdfIg("category", gain="ratio"),
    TfIdfIg("category", normalize="cosine"),
    ClassTfIdf("category"),
    Bm25(),
    Bm25(k1=2, b=0.3),
    BlendedTfIdf(),
]

models = st.sampled_from(MODELS)
rerankers = st.sampled_from([MarkovReranker, SmoothedMarkovReranker]).flatmap(
    lambda kind: st.builds(kind, st.sampled_from([0.4, 0.0, 1.0]), st.sampled_from([100, 1, 3]))
)
limits = st.sampled_from([None, 1, 2, 3, 10])
words = st.sampled_from([*WORDS, "unknown"])
texts = st.lists(words, min_size=1, max_size=5)

_fields = st.sampled_from(["body", "body", "title"])
_boosts = st.sampled_from([1.0, 1.0, 1.0, 0.0, 0.5, 10.0])
_ends = st.booleans(), st.booleans(), _boosts
_numbers = st.none() | st.integers(-20, 20)
_terms = st.builds(q.Term, _fields, words, _boosts)
_leaves = st.one_of(
    _terms,
    _terms.map(lambda term: term.with_boost(1.0)),
    st.builds(
        q.Phrase, _fields, st.lists(words, min_size=1, max_size=3), st.integers(1, 3), _boosts
    ),
    st.builds(q.Prefix, _fields, st.sampled_from(["a", "ab", "b", "z"]), _boosts),
    st.builds(q.Wildcard, _fields, st.sampled_from(["?b", "*c", "a*c", "*b*", "[ab]b"]), _boosts),
    st.builds(q.Regex, _fields, st.sampled_from(["ab?", "a|cc", "ab{0}a", "^.c$"]), _boosts),
    st.builds(
        q.FuzzyTerm,
        _fields,
        st.sampled_from(["ac", "cb", "abcd"]),
        _boosts,
        st.integers(0, 2),
        st.integers(0, 1),
    ),
    st.builds(q.TermRange, _fields, st.none() | words, st.none() | words, *_ends),
    st.builds(q.NumericRange, st.just("number"), _numbers, _numbers, *_ends),
    st.builds(q.Every, st.none() | _fields, _boosts),
)


def _branches(children):
    several = st.lists(children, min_size=1, max_size=4)
    pairs = [q.AndNot, q.AndMaybe, q.Require, q.Otherwise]
    return st.one_of(
        st.builds(q.Or, several, _boosts),
        st.builds(q.Or, several, _boosts, st.integers(0, 2), st.sampled_from([None, 0.9, 2])),
        st.builds(q.And, several, _boosts),
        st.builds(q.DisjunctionMax, several, _boosts, st.sampled_from([0.0, 0.25])),
        st.builds(q.Not, children),
        st.builds(q.ConstantScoreQuery, children, _boosts),
        *(st.builds(kind, children, children) for kind in pairs),
    )


queries = st.recursive(_leaves, _branches, max_leaves=8)


def any_of(words, field="body"):
    return q.Or([q.Term(field, word) for word in words])
