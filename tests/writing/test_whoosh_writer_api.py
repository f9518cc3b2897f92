"""What programs written for Whoosh's writer expect of ours."""

import pytest
from whoosh import fields, query, sorting, writing
from whoosh.filedb.filestore import FileStorage, RamStorage

from tests.writing.snapshot import assert_same, segment_count, stock_index, stored
from whoosh_tfidf import bulk_writer, open_searcher
from whoosh_tfidf.errors import InputError


def schema():
    return fields.Schema(
        id=fields.ID(stored=True, unique=True),
        body=fields.TEXT(stored=True, vector=True),
        price=fields.NUMERIC(sortable=True),
        note=fields.STORED(),
    )


def document(id):
    return {"id": id, "body": f"word {id}{id}", "price": ord(id), "note": id}


def add(writer, ids):
    for id in ids:
        writer.add_document(**document(id))
    return writer


def ids(ix):
    return "".join(document["id"] for document in stored(ix))


@pytest.fixture(params=["files", "ram"])
def ix(request, tmp_path):
    storage = RamStorage() if request.param == "ram" else FileStorage(str(tmp_path))
    ix = storage.create_index(schema())
    for some in ("ab", "c", "d"):
        add(bulk_writer(ix), some).commit()
    return ix


@pytest.mark.parametrize("as_attribute", [True, False])
@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("mergetype", writing.CLEAR, ("e", 1)),
        ("mergetype", writing.NO_MERGE, ("abcde", 4)),
        ("mergetype", writing.OPTIMIZE, ("abcde", 1)),
        ("mergetype", lambda writer, segments: segments[1:], ("cde", 3)),
        ("mergetype", lambda writer, segments: writing.OPTIMIZE(writer, segments), ("eabcd", 4)),
        ("merge", False, ("abcde", 4)),
        ("merge", True, ("abcde", 1)),
    ],
)
def test_a_commit_merges_as_it_is_told(ix, as_attribute, name, value, expected):
    with add(bulk_writer(ix), "e") as writer:
        if as_attribute:
            setattr(writer, name, value)
        else:
            writer.commit(**{name: value})
    assert (ids(ix), segment_count(ix)) == expected


def test_optimize_may_be_an_attribute_and_the_mergetype_may_come_first(ix):
    with bulk_writer(ix) as writer:
        writer.optimize = True
    assert segment_count(ix) == 1
    add(bulk_writer(ix, memory_mb=0.0001), "ef").commit(writing.CLEAR)
    assert ids(ix) == "ef"


@pytest.mark.parametrize("memory_mb", [512, 0.0001])
@pytest.mark.parametrize("name", ["body", "price", "note"])
def test_optimizing_drops_a_removed_field_even_from_a_lone_segment(ix, name, memory_mb):
    bulk_writer(ix).commit(optimize=True)
    with bulk_writer(ix) as writer:
        writer.remove_field(name)
    bulk_writer(ix, memory_mb=memory_mb).commit(optimize=True)
    with bulk_writer(ix) as writer:
        writer.add_field(name, schema()[name])
    rest = [{key: value for key, value in document(id).items() if key != name} for id in "abcd"]
    assert_same(ix, stock_index(schema(), rest))


@pytest.mark.parametrize(
    "open_reader", [lambda ix: ix.reader(), lambda ix: open_searcher(ix).reader()]
)
def test_a_readers_live_documents_are_added_in_their_turn(ix, open_reader):
    ix.delete_by_term("id", "a")
    target = RamStorage().create_index(schema())
    with add(bulk_writer(target), "x") as writer, open_reader(ix) as reader:
        writer.add_reader(reader)
        writer.update_document(**document("c"))
    assert_same(target, stock_index(schema(), [document(id) for id in "xbdc"]))


def test_a_readers_fields_must_be_of_the_same_type_or_absent(ix):
    target = RamStorage().create_index(fields.Schema(id=fields.ID(stored=True)))
    with bulk_writer(target) as writer, ix.reader() as reader:
        writer.add_reader(reader)
    assert stored(target) == [{"id": id} for id in "abcd"]
    other = RamStorage().create_index(fields.Schema(body=fields.ID))
    with pytest.raises(InputError, match="'body'"), bulk_writer(other) as writer:
        writer.add_reader(ix.reader())


def test_a_buffered_writer_can_write_through_ours(tmp_path):
    ix = FileStorage(str(tmp_path)).create_index(fields.Schema(id=schema()["id"]))
    ix.writer = lambda: bulk_writer(ix)
    with writing.BufferedWriter(ix, period=None, limit=2) as writer:
        for id in "abcab":
            writer.update_document(id=id)
        assert writer.is_deleted(0) == writer.reader().is_deleted(0)
    assert sorted(ids(ix)) == ["a", "b", "c"]


def test_a_column_can_be_added_to_the_documents_that_are_there(ix):
    with bulk_writer(ix) as writer:
        sorting.add_sortable(writer, "id", sorting.StoredFieldFacet("id"))
        add(writer, "e").merge = False
    for _ in range(2):
        with ix.reader() as reader, open_searcher(ix) as searcher:
            assert list(reader.column_reader("id")) == list("abcde")
            hits = searcher.search(query.Every(), sortedby="id", reverse=True)
            assert [hit["id"] for hit in hits] == list("edcba")
        bulk_writer(ix).commit(optimize=True)
