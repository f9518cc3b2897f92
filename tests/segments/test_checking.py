import dataclasses
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from whoosh.filedb.filestore import FileStorage

from tests.indexes import corpora, example_index, index_of, schema, whoosh_fields
from whoosh_tfidf import TfIdfIg, bulk_writer, prepare
from whoosh_tfidf.segments.checking import check_caches
from whoosh_tfidf.segments.commits import latest_commit
from whoosh_tfidf.segments.segment import labels_key, postings_key


@pytest.fixture
def ix(tmp_path):
    ix = example_index(storage=FileStorage(str(tmp_path)))
    prepare(ix, TfIdfIg("category"))
    return ix


def faults(ix):
    return [(f.content, f.state, f.rebuilt) for f in check_caches(ix) if f.state != "sound"]


def cache_of(ix):
    return latest_commit(ix).segments[0].cache


def replace(path, content):
    path.unlink()  # It is mapped.
    path.write_bytes(content)


def test_sound_caches_are_all_listed_and_none_is_written(ix, tmp_path):
    before = {path.name: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert {finding.file for finding in check_caches(ix)} == {n for n in before if "tfidf" in n}
    assert faults(ix) == []
    assert before == {path.name: path.stat().st_mtime_ns for path in tmp_path.iterdir()}


@pytest.mark.parametrize("harm", ["missing", "cut", "flipped", "swapped"])
def test_a_lost_or_damaged_cache_is_reported_and_rebuilt(ix, harm):
    key = postings_key("body")
    path = cache_of(ix).path(key)
    whole = path.read_bytes()
    if harm == "missing":
        path.unlink()
    else:
        other = cache_of(ix).path(postings_key("category")).read_bytes()
        flipped = whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]
        replace(path, {"cut": whole[:50], "flipped": flipped, "swapped": other}[harm])
    assert faults(ix) == [(key, "missing" if harm == "missing" else "damaged", True)]
    assert path.read_bytes() == whole


@pytest.mark.parametrize("part", ["docnums", "tfs", "boosts", "positions", "length"])
def test_a_wrong_cache_with_a_right_checksum_is_found(ix, part):
    cache, key = cache_of(ix), postings_key("body")
    arrays = cache.read(key)
    cache.write(key, dataclasses.replace(arrays, **{part: getattr(arrays, part) + 1}))
    assert faults(ix) == [(key, "different", True)]
    assert faults(ix) == []


def test_labels_are_checked_and_a_read_only_index_is_left_alone(ix, tmp_path):
    key = labels_key(ix.schema, "category")
    replace(cache_of(ix).path(key), b"junk")
    assert faults(FileStorage(str(tmp_path), readonly=True).open_index()) == [
        (key, "damaged", False)
    ]


@settings(max_examples=10)
@given(corpora())
def test_the_caches_that_the_writer_and_its_merges_leave_are_sound(corpus):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        ix = FileStorage(folder).create_index(schema())
        for part in corpus.segments:
            with bulk_writer(ix) as writer:
                for document in part:
                    writer.add_document(**whoosh_fields(document))
        assert faults(ix) == []
        writer = bulk_writer(ix)
        writer.delete_document(0)
        writer.commit(optimize=True)
        assert faults(ix) == []
        assert len(check_caches(ix)) == len(list(Path(folder).glob("*.tfidf")))


def test_a_cache_of_an_earlier_layout_is_outdated_and_not_damaged(tmp_path):
    ix = index_of(["aa bb"], storage=FileStorage(str(tmp_path)))
    check_caches(ix)
    (path,) = tmp_path.glob("*.tfidf")
    path.write_bytes(b"WTFIDF1" + path.read_bytes()[7:])
    assert [(found.state, found.rebuilt) for found in check_caches(ix)] == [("outdated", True)]
