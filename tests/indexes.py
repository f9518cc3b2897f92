"""Small indexes made by stock Whoosh, and random ones paired with the reference."""

from dataclasses import dataclass

import pytest
from hypothesis import strategies as st
from whoosh import analysis, fields
from whoosh.filedb.filestore import RamStorage

from tests.reference import Document, Reference

WORDS = ["aa", "ab", "abc", "bb", "bc", "cc", "dd"]
GAP = "_"  # Takes a position, and is not indexed.
EXAMPLE = [
    ("convert string int convert", "code"),
    ("convert int string", "code"),
    ("string quartet plays string music string", "music"),
    ("music theory int", "music"),
    ("bake bread convert grams", "food"),
    ("bread music", "food"),
]


def schema():
    words = analysis.RegexTokenizer(r"\S+") | analysis.StopFilter([GAP], 1, renumber=False)
    return fields.Schema(
        key=fields.ID(stored=True, unique=True),
        body=fields.TEXT(words, stored=True),
        title=fields.TEXT(words, field_boost=2.0),
        category=fields.KEYWORD(stored=True, commas=True),
        group=fields.ID(sortable=True),
        number=fields.NUMERIC(sortable=True),
    )


def index_of(*segments, deleted=(), storage=None, fields=None):
    """Each segment lists its documents: a dict of fields, or just the body."""
    ix = (storage or RamStorage()).create_index(fields or schema())
    for segment in segments:
        writer = ix.writer()
        for document in segment:
            writer.add_document(**({"body": document} if isinstance(document, str) else document))
        writer.commit(merge=False)
    if deleted:
        writer = ix.writer()
        for docnum in deleted:
            writer.delete_document(docnum)
        writer.commit(merge=False)
    return ix


def example_index(**options):
    return index_of([{"body": text, "category": label} for text, label in EXAMPLE], **options)


def whoosh_fields(document):
    values = {name: " ".join(words) for name, words in document.words.items() if words}
    values |= {"group": document.group, "number": document.number, "key": document.key}
    values |= {"category": ",".join(document.labels) or None, "_boost": document.boost}
    return {name: value for name, value in values.items() if value is not None}


@dataclass
class Corpus:
    segments: list
    deleted: set

    def build(self):
        rows = [[whoosh_fields(document) for document in part] for part in self.segments]
        documents = enumerate(document for part in self.segments for document in part)
        live = {docnum: document for docnum, document in documents if docnum not in self.deleted}
        return index_of(*rows, deleted=self.deleted), Reference(live)


words = st.sampled_from(WORDS)
documents = st.builds(
    Document,
    words=st.fixed_dictionaries(
        {
            "body": st.lists(st.sampled_from([*WORDS, "aa", "bb", GAP]), max_size=12),
            "title": st.lists(words, max_size=3),
        }
    ),
    labels=st.lists(st.sampled_from(["x", "y", "z"]), max_size=2, unique=True),
    boost=st.sampled_from([1.0, 1.0, 1.0, 0.5, 3.0]),
    group=st.sampled_from([None, "p", "q", "r"]),
    number=st.integers(-20, 20),
)


@st.composite
def corpora(draw):
    segments = draw(st.lists(st.lists(documents, min_size=2, max_size=7), min_size=1, max_size=3))
    return Corpus(segments, draw(st.sets(st.integers(0, sum(map(len, segments)) - 1), max_size=3)))


def assert_same_hits(actual, expected):
    """The same documents in the same order, with scores within 1e-5."""
    actual = list(actual)
    assert [docnum for docnum, _ in actual] == [docnum for docnum, _ in expected]
    assert [score for _, score in actual] == pytest.approx(
        [score for _, score in expected], rel=1e-5, abs=0
    )
