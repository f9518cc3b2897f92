"""The arrays follow whatever stock writers do, on any storage."""

import logging
import math
import random

import numpy as np
import pytest
from whoosh import analysis, fields, formats, index, writing
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage, RamStorage, copy_to_ram

from tests.indexes import assert_same_hits, example_index, index_of, schema
from tests.strategies import any_of
from whoosh_tfidf import MarkovReranker, MaxTfIdf, TfIdfIg, open_searcher, prepare, release
from whoosh_tfidf.query.tree import Term

LN2, LN3 = math.log(2), math.log(3)


def hits(ix, text="aa"):
    """By both ways in, which must agree."""
    with open_searcher(ix, MaxTfIdf()) as fast, ix.searcher(weighting=MaxTfIdf()) as stock:
        found = fast.rank(text, "body")
        assert_same_hits(stock.search(any_of(text.split())).items(), found)
        return found


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


@pytest.fixture(params=["files", "no mmap", "ram"])
def storage(request, tmp_path):
    if request.param == "ram":
        return RamStorage()
    return FileStorage(str(tmp_path), supports_mmap=request.param == "files")


@pytest.mark.parametrize(
    "open_writer",
    [
        lambda ix: ix.writer(),
        lambda ix: ix.writer(compound=False),
        lambda ix: ix.writer(codec=W3Codec(blocklimit=1, compression=0)),
        writing.AsyncWriter,
    ],
)
def test_scores_follow_adds_updates_deletions_and_merges(storage, open_writer):
    ix = storage.create_index(schema())
    assert hits(ix) == []
    with open_writer(ix) as writer:
        writer.add_document(key="1", body="aa bb bb")
        writer.add_document(key="2", body="bb")
    assert_same_hits(hits(ix), [(0, LN2 / 2)])
    writer = open_writer(ix)
    writer.update_document(key="1", body="aa")
    writer.add_document(key="3", body="cc")
    writer.commit(merge=False)
    assert_same_hits(hits(ix), [(2, LN3)])
    with open_writer(ix) as writer:
        writer.delete_by_term("key", "2")
    assert_same_hits(hits(ix), [(2, LN2)])
    ix.optimize()
    assert_same_hits(hits(ix), [(0, LN2)])


def test_a_buffered_writers_searcher_sees_its_growing_segment(storage):
    ix = index_of([{"body": "bb", "category": "x"}], storage=storage)
    writer = writing.BufferedWriter(ix, period=None, limit=10)

    def scores(model):
        with writer.searcher(weighting=model) as searcher:
            results = searcher.search(any_of(["aa", "cc"]))
            assert MarkovReranker().rerank(results).scored_length() == len(results)
            return list(results.items())

    writer.add_document(key="1", body="aa", category="y")
    assert_same_hits(scores(MaxTfIdf()), [(1, LN2)])
    writer.add_document(key="2", body="bb bb cc", category="y")
    assert_same_hits(scores(MaxTfIdf()), [(1, LN3), (2, LN3 / 2)])
    writer.delete_by_term("key", "1")
    assert_same_hits(scores(TfIdfIg("category")), [(2, LN2 / 2)])
    writer.close()
    assert_same_hits(hits(ix, "cc"), [(1, LN2 / 2)])


def test_an_open_searcher_keeps_its_commit_and_refresh_moves_on(storage):
    ix = index_of(["aa", "bb"], ["cc"], storage=storage)
    fast, stock = open_searcher(ix, "max+markov"), ix.searcher(weighting=MaxTfIdf())
    assert fast.refresh() is fast
    writer = ix.writer()
    writer.delete_document(1)
    writer.commit(optimize=True)
    assert_same_hits(hits(ix), [(0, LN2)])
    assert_same_hits(fast.rank("aa", "body"), [(0, LN3)])
    assert_same_hits(stock.search(any_of(["aa"])).items(), [(0, LN3)])
    assert fast.stored_fields(1) == {"body": "bb"}
    with fast.refresh() as refreshed:
        assert_same_hits(refreshed.rank("aa", "body"), [(0, LN2)])
        assert refreshed.stages == (MarkovReranker(),)
    stock.close()


def test_closing_one_searcher_leaves_the_others_working(storage):
    ix = example_index(storage=storage)
    with open_searcher(ix, MaxTfIdf()) as kept:
        open_searcher(ix, MaxTfIdf()).close()
        assert kept.search(any_of(["bake"]))[0]["category"] == "food"


def test_a_repeated_segment_id_does_not_bring_back_old_arrays(storage):
    state, found = random.getstate(), []
    for bodies in (["aa", "bb"], ["bb", "aa"]):
        for name in storage.list():
            if not name.endswith(".tfidf"):
                storage.delete_file(name)
        random.seed(0)
        # Not compound, since Whoosh would take a cache file with the same id into the segment.
        ix = storage.create_index(schema())
        with ix.writer(compound=isinstance(storage, RamStorage)) as writer:
            for body in bodies:
                writer.add_document(body=body)
        found.append(hits(ix))
    random.setstate(state)
    assert [docnum for ((docnum, _),) in found] == [0, 1]


def test_a_field_added_later_is_searchable(storage):
    ix = index_of(["aa"], storage=storage)
    hits(ix)
    writer = ix.writer()
    writer.add_field("extra_*", fields.TEXT, glob=True)
    writer.add_document(**{"extra_ä-ö": "zz"})
    writer.commit(merge=False)
    with open_searcher(ix, MaxTfIdf()) as searcher:
        assert_same_hits(searcher.rank("zz", "extra_ä-ö"), [(1, LN2)])


@pytest.mark.parametrize(
    "format_",
    [formats.Positions, formats.Characters, formats.PositionBoosts, formats.CharacterBoosts],
)
def test_every_format_gives_true_counts_positions_and_boosts(format_):
    words = analysis.RegexTokenizer(r"\S+") | analysis.DelimitedAttributeFilter()
    body = fields.FieldType(format_(), words, scorable=True)
    ix = index_of(
        ["aa^3 bb aa bb bb bb", "cc " * 300 + "bb aa", "cc"], fields=fields.Schema(body=body)
    )
    with open_searcher(ix, MaxTfIdf()) as searcher:
        assert searcher.rank("aa", "body")[0] == (0, pytest.approx(2 / 4 * math.log(1.5) * 2))
        places = searcher.matcher().keyword(Term("body", b"aa")).places(np.arange(3))
        assert [divmod(place, 2**32) for place in places.tolist()] == [(0, 0), (0, 2), (1, 301)]


def test_a_spelling_field_can_be_prepared():
    body = fields.TEXT(analysis.StemmingAnalyzer(), spelling=True)
    ix = index_of(["rendering tables", "tables"], fields=fields.Schema(body=body))
    prepare(ix)
    with open_searcher(ix, MaxTfIdf()) as searcher:
        assert searcher.suggest("body", "renderng") == ["rendering"]


def test_prepare_weighs_the_common_terms_of_a_model_that_keeps_weights():
    ix, model = index_of(["aa bb", "aa", "aa cc"]), MaxTfIdf(over="collection")
    prepare(ix, model)
    with open_searcher(ix, model) as searcher:
        assert list(searcher.matcher().scorer("body")) == [b"aa"]


def test_a_number_posted_twice_counts_once():
    ix = index_of([{"number": [5, 5, 6]}, {"number": 7}])
    with open_searcher(ix, MaxTfIdf()) as searcher:
        assert_same_hits(searcher.rank("5", "number"), [(0, LN2)])


def test_searching_leaves_whooshs_files_alone_and_a_merge_removes_ours(tmp_path):
    ix = index_of(["aa"], ["bb"], storage=FileStorage(str(tmp_path)))
    before = contents(tmp_path)
    prepare(ix)
    added = contents(tmp_path, "*.tfidf")
    assert added and contents(tmp_path) == before | added
    assert hits(copy_to_ram(ix.storage).open_index()) == hits(ix)
    ix.optimize()
    assert contents(tmp_path, "*.tfidf") == {}


def test_read_only_storage_is_searched_and_not_written(tmp_path):
    index_of(["aa", "bb"], storage=FileStorage(str(tmp_path)))
    before = contents(tmp_path)
    assert_same_hits(hits(index.open_dir(tmp_path, readonly=True)), [(0, LN2)])
    assert contents(tmp_path) == before


def test_arrays_are_built_once_for_each_segment_and_say_so(tmp_path, caplog):
    ix = index_of(["aa", "bb"], storage=FileStorage(str(tmp_path)))
    with caplog.at_level(logging.INFO, "whoosh_tfidf"):
        hits(ix)
        release(ix)
        writer = ix.writer()
        writer.add_document(body="cc")
        writer.commit(merge=False)
        hits(index.open_dir(tmp_path))
    built = [message for message in caplog.messages if message.startswith("Building")]
    assert ["'body' in 2 documents" in message for message in built] == [True, False]
