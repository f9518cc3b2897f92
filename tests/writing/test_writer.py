"""Updates, deletions, refusals and the number of segments."""

import math
import random
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh import analysis, fields, index, query
from whoosh.filedb.filestore import RamStorage
from whoosh.writing import IndexingError

from tests.writing.snapshot import (
    assert_caches_match_the_index,
    assert_same,
    segment_count,
    stock_index,
    stored,
)
from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.errors import LimitError, UnknownFieldError
from whoosh_tfidf.kernels import is_compiled
from whoosh_tfidf.writing import bulk_writer
from whoosh_tfidf.writing.merge_policy import next_merge
from whoosh_tfidf.writing.pending_segment import MAX_FIELD_CHARACTERS


def schema():
    return fields.Schema(
        id=fields.ID(stored=True, unique=True),
        body=fields.TEXT(analyzer(None), stored=True),
        serial=fields.NUMERIC(stored=True, unique=True),
        category=fields.ID(stored=True),
        extra=fields.STORED(),
        column=fields.COLUMN(),
    )


@pytest.fixture
def ix():
    return RamStorage().create_index(schema())


keys, words = st.sampled_from("abcde"), st.sampled_from(["xx", "yy", "zz"])
documents = st.fixed_dictionaries(
    {"id": keys, "body": st.lists(words, max_size=2).map(" ".join), "category": keys},
    optional={"serial": st.integers(0, 3)},
)
steps = st.one_of(
    st.tuples(st.sampled_from(["add", "update", "update"]), documents),
    st.tuples(st.sampled_from(["id", "category"]), keys),
    st.tuples(st.just("body"), words),
)


@given(st.lists(st.lists(steps, max_size=10), max_size=5), st.sampled_from([512, 0.01]))
def test_calls_take_effect_in_order_however_they_fall_into_batches(commits, memory_mb):
    ix, expected = RamStorage().create_index(schema()), []
    for commit in commits:
        with bulk_writer(ix, memory_mb=memory_mb) as writer:
            for action, value in commit:
                if action == "add":
                    writer.add_document(**value)
                    expected.append(value)
                elif action == "update":
                    writer.update_document(**value)
                    unique = value.keys() & {"id", "serial"}
                    expected = [d for d in expected if all(d.get(n) != value[n] for n in unique)]
                    expected.append(value)
                else:
                    kept = [d for d in expected if value not in d[action].split()]
                    assert writer.delete_by_term(action, value) == len(expected) - len(kept)
                    expected = kept
        assert stored(ix) == expected
    assert_same(ix, stock_index(schema(), expected))
    assert_caches_match_the_index(ix)


def test_an_update_finds_a_key_that_the_analyzer_changes():
    key = fields.ID(stored=True, unique=True, analyzer=analysis.IDAnalyzer(lowercase=True))
    ix = RamStorage().create_index(fields.Schema(id=key))
    for value in ("Key", "KEY"):
        with bulk_writer(ix) as writer:
            writer.update_document(id=value)
    assert stored(ix) == [{"id": "KEY"}]


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ({"colour": "red"}, UnknownFieldError),
        ({"serial": "many"}, ValueError),
        ({"serial": 2**40}, ValueError),
        ({"category": 5}, ValueError),
        ({"category": "\ud800"}, UnicodeEncodeError),
        ({"body": b"bytes"}, ValueError),
        ({"body": ["fine", 5]}, TypeError),
        ({"body": "x" * (MAX_FIELD_CHARACTERS + 1)}, LimitError),
        ({"extra": (item for item in ())}, TypeError),
        ({"column": "not bytes"}, TypeError),
        ({"_boost": math.nan}, ValueError),
    ],
)
def test_a_refused_document_leaves_no_trace_and_replaces_nothing(ix, bad, error):
    good = [{"id": "a", "body": "first"}, {"id": "b", "body": "second"}]
    with bulk_writer(ix) as writer:
        writer.add_document(**good[0])
        with pytest.raises(error):
            writer.update_document(**{"id": "a", "body": "never seen", **bad})
        writer.add_document(**good[1])
    assert_same(ix, stock_index(schema(), good))
    assert list(ix.reader().lexicon("body")) == [b"first", b"second"]


def test_a_value_may_be_changed_once_it_is_added(ix):
    labels = ["old"]
    with bulk_writer(ix) as writer:
        writer.add_document(category=labels, body=labels)
        labels[0] = "new"
    assert_same(ix, stock_index(schema(), [{"category": ["old"], "body": ["old"]}]))
    assert_caches_match_the_index(ix)


def test_a_closed_writer_refuses_work(ix):
    with bulk_writer(ix) as writer:
        writer.add_document(id="a")
        writer.commit()
    with pytest.raises(IndexingError, match="closed"):
        writer.add_document(id="b")
    assert stored(ix) == [{"id": "a"}]


@pytest.mark.parametrize("options", [{"memory_mb": 0}, {"timeout": -1}, {"timeout": math.nan}])
def test_bad_settings_are_named(ix, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        bulk_writer(ix, **options)


def test_a_change_to_the_schema_alone_is_committed(tmp_path):
    index.create_in(tmp_path, schema())
    with bulk_writer(index.open_dir(tmp_path)) as writer:
        writer.schema.note = "kept"
        writer.add_field("title", fields.TEXT())
    reopened = index.open_dir(tmp_path).schema
    assert (reopened.note, "title" in reopened) == ("kept", True)


def test_an_older_index_object_keeps_another_writers_change_to_the_schema(ix):
    with ix.storage.open_index().writer() as writer:
        writer.add_field("title", fields.TEXT(stored=True))
        writer.remove_field("extra")
        writer.add_document(id="a", title="kept")
    with bulk_writer(ix) as writer:
        writer.add_document(id="b")
        writer.commit(optimize=True)
    for opened in (ix, ix.storage.open_index()):
        assert stored(opened) == [{"id": "a", "title": "kept"}, {"id": "b"}]
        assert "extra" not in opened.schema


def test_a_cancelled_change_to_the_schema_leaves_no_trace(ix):
    writer = bulk_writer(ix)
    writer.remove_field("body")
    writer.cancel()
    assert "body" in ix.schema


def test_a_merge_drops_what_a_removed_field_stored(ix):
    with bulk_writer(ix) as writer:
        writer.add_document(id="a", body="secret")
        writer.remove_field("body")
        writer.add_document(id="b")
        writer.commit(optimize=True)
    with bulk_writer(ix) as writer:
        writer.add_field("body", fields.TEXT(stored=True))
    assert stored(ix) == [{"id": "a"}, {"id": "b"}]
    assert list(ix.reader().lexicon("body")) == []


def test_delete_by_query_sees_the_documents_added_before_it(ix):
    with bulk_writer(ix) as writer:
        writer.add_document(id="a", serial=1)
    with bulk_writer(ix) as writer:
        writer.add_document(id="b", serial=2)
        writer.add_document(id="c", serial=9)
        assert writer.delete_by_query(query.NumericRange("serial", 0, 5)) == 2
        writer.add_document(id="d", serial=3)
    assert [document["id"] for document in stored(ix)] == ["c", "d"]


def test_a_group_stays_in_one_segment(ix):
    with bulk_writer(ix, memory_mb=0.0001) as writer, writer.group():
        for key in "abc":
            writer.add_document(id=key)
    assert segment_count(ix) == 1


def test_segments_differ_after_the_same_random_seed(ix):
    state = random.getstate()
    for key in "ab":
        random.seed(0)
        with bulk_writer(ix) as writer:
            writer.add_document(id=key)
    random.setstate(state)
    assert stored(ix) == [{"id": "a"}, {"id": "b"}]


def test_small_commits_leave_few_segments_and_keep_the_order(ix):
    for number in range(70):
        with bulk_writer(ix) as writer:
            writer.update_document(id=str(number))
        assert segment_count(ix) <= 8
    assert stored(ix) == [{"id": str(number)} for number in range(70)]


@pytest.mark.parametrize("size", [lambda n: 1, lambda n: 2000 - n, lambda n: (n & -n) ** 2 % 997])
def test_the_merge_policy_bounds_both_segments_and_rewriting(size):
    sizes, rewritten = [], 0
    for number in range(1, 1000):
        sizes.append(size(number))
        while run := next_merge(sizes, lambda run: True):
            sizes[run.start : run.stop] = [sum(sizes[run.start : run.stop])]
            rewritten += sizes[run.start]
        assert len(sizes) <= 16
    assert rewritten <= 10 * sum(sizes)


def test_deleted_documents_are_reclaimed(ix):
    with bulk_writer(ix) as writer:
        for number in range(10):
            writer.add_document(id=str(number), category="odd" if number % 2 else "even")
    with bulk_writer(ix) as writer:
        writer.delete_by_term("category", "odd")
    assert ix.doc_count_all() == 5
    with bulk_writer(ix) as writer:
        writer.delete_by_term("category", "even")
    assert segment_count(ix) == 0


@pytest.mark.skipif(not is_compiled(), reason="Tracing the ints of uncompiled loops takes minutes.")
def test_memory_stays_under_the_setting_while_writing_and_merging(tmp_path):
    ix, rng = index.create_in(tmp_path, schema()), random.Random(0)
    vocabulary = [f"w{number}" for number in range(300)]
    texts = [" ".join(rng.choices(vocabulary, k=2000)) for _ in range(20)]
    tracemalloc.start()
    try:
        with bulk_writer(ix, memory_mb=20) as writer:
            for number in range(1500):
                writer.update_document(id=str(number), body=texts[number % 20])
            writer.commit(optimize=True)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * 2**20
    assert (ix.doc_count(), segment_count(ix) > 1) == (1500, True)
