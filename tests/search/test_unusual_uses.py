"""Fields, queries and calls that are rare, and that Whoosh allows."""

import pickle

import numpy as np
import pytest
from whoosh import fields, formats, sorting
from whoosh import query as q
from whoosh.filedb.filestore import FileStorage
from whoosh.matching import ListMatcher

from tests.indexes import example_index, index_of
from whoosh_tfidf import Bm25, MarkovReranker, open_searcher, with_ranking

aa = q.Term("body", "aa")


class Binary(fields.FieldType):
    def __init__(self):
        super().__init__(formats.Existence(), None)

    def index(self, value, **_options):
        yield value, 1, 1.0, b""

    def from_bytes(self, term):
        return term


class Unscorable(q.Query):
    def matcher(self, searcher, context=None):
        matcher = ListMatcher([0, 2])
        matcher.score = None
        return matcher


@pytest.fixture
def searcher():
    schema = fields.Schema(
        body=fields.TEXT,
        tags=fields.KEYWORD,
        size=fields.NUMERIC(sortable=True),
        raw=Binary(),
        note=fields.STORED,
    )
    rows = [("r s", 3, b"\xff\xfe"), ("p s", 1, b"\x00\x80"), ("p q", 2, b"\xff")]
    documents = [{"body": "aa", "tags": tags, "size": size, "raw": raw} for tags, size, raw in rows]
    with open_searcher(index_of(documents, fields=schema)) as opened:
        yield opened


def docnums(results):
    return [hit.docnum for hit in results]


def test_an_overlapping_facet_sorts_and_collapses_by_its_first_key(searcher):
    tags = sorting.FieldFacet("tags", allow_overlap=True)
    assert docnums(searcher.search(aa, sortedby=tags)) == [1, 2, 0]
    assert docnums(searcher.search(aa, collapse=tags)) == [0, 1]


def test_sorting_by_a_field_that_is_only_stored_names_the_cure(searcher):
    with pytest.raises(ValueError, match="StoredFieldFacet"):
        searcher.search(aa, sortedby="note")


def test_terms_need_not_be_text(searcher):
    assert searcher.search(q.Prefix("raw", b"\xff")).docs() == {0, 2}
    assert searcher.search(q.TermRange("raw", b"\x01", None)).docs() == {0, 2}
    groups = searcher.search(aa, groupedby=sorting.FieldFacet("raw", allow_overlap=True)).groups()
    assert groups == {b"\xff\xfe": [0], b"\x00\x80": [1], b"\xff": [2]}


def test_a_filter_is_never_asked_for_scores(searcher):
    assert searcher.search(aa, filter=Unscorable()).docs() == {0, 2}


def test_a_column_query_scores_one(searcher):
    large = q.ColumnQuery("size", lambda size: size > 1)
    assert list(searcher.search(large).items()) == [(0, 1.0), (2, 1.0)]


def test_a_boost_may_be_a_numpy_number(searcher):
    plain, boosted = (searcher.search(aa.with_boost(b))[0].score for b in (1, np.float32(2)))
    assert boosted == 2 * plain


def test_querying_unused_names_of_a_glob_leaves_no_files(tmp_path):
    schema = fields.Schema(body=fields.TEXT)
    schema.add("*_text", fields.TEXT, glob=True)
    ix = index_of([{"used_text": "aa"}], storage=FileStorage(str(tmp_path)), fields=schema)
    tree = q.Or([q.Term(f"{name}_text", "aa") for name in ("used", "other", "third")])
    with open_searcher(ix, reranker=MarkovReranker()) as searcher:
        assert searcher.search(tree).docs() == {0}
    assert len(list(tmp_path.glob("*.tfidf"))) == 1


@pytest.mark.parametrize("old", [fields.ID(), fields.KEYWORD(), fields.TEXT(chars=True)])
def test_a_field_that_came_back_as_another_type_is_named(old):
    ix = index_of(["aa"], fields=fields.Schema(body=old))
    writer = ix.writer()
    writer.remove_field("body")
    writer.add_field("body", fields.TEXT)
    writer.commit(merge=False)
    with open_searcher(ix) as searcher, pytest.raises(ValueError, match=r"'body'.*another type"):
        searcher.search(aa)


def test_rank_follows_a_replaced_model():
    ix = example_index()
    with open_searcher(ix) as searcher, open_searcher(ix, Bm25()) as expected:
        before = searcher.rank("string", "body")
        searcher.weighting = Bm25()
        assert searcher.rank("string", "body") == expected.rank("string", "body") != before


def test_a_ranked_index_can_be_pickled(tmp_path):
    ix = example_index(storage=FileStorage(str(tmp_path)))
    twin = pickle.loads(pickle.dumps(with_ranking(ix, Bm25(), MarkovReranker())))
    with twin.searcher() as searcher:
        assert (searcher.weighting, *searcher.stages) == (Bm25(), MarkovReranker())


def test_a_ranked_index_can_leave_its_reader_open():
    with with_ranking(example_index()).searcher(closereader=False) as searcher:
        reader = searcher.reader()
    assert reader.doc_frequency("body", "string") == 3
