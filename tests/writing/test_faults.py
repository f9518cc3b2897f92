"""Whatever happens to a writer, a commit is whole or absent, and nothing is left behind."""

import errno
import itertools
import mmap
import os
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from whoosh import fields, index
from whoosh.filedb.filestore import FileStorage, RamStorage, ReadOnlyError
from whoosh.writing import IndexingError

from tests.storage.folders import before_each_disk_operation, in_turn, left_by_kills
from tests.writing.snapshot import stored
from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.segments.commits import latest_commit
from whoosh_tfidf.writing import bulk_writer

BEFORE, AFTER = ["a", "b", "c"], ["c", "a", "d", "e"]


def create(storage):
    """With three segments, so that the next commit merges."""
    schema = fields.Schema(id=fields.ID(stored=True, unique=True), body=fields.TEXT(analyzer(None)))
    ix = storage.create_index(schema)
    for key in BEFORE:
        with bulk_writer(ix) as writer:
            writer.add_document(id=key, body="word")
    return ix


@pytest.fixture
def ix(tmp_path):
    return create(FileStorage(tmp_path / "index").create())


def change(ix):
    with bulk_writer(ix, timeout=0) as writer:
        writer.delete_by_term("id", "b")
        for key in "ade":
            writer.update_document(id=key, body="word")
        writer.commit(optimize=True)


def keys(ix):
    """The documents' keys, checked against both Whoosh's postings and our caches."""
    found = [document["id"] for document in stored(ix)]
    with ix.reader() as reader:
        assert len(list(reader.postings("body", b"word").all_ids())) == len(found)
    segments = latest_commit(ix).segments
    assert sum(len(s.postings("body").docnums) - len(s.deleted) for s in segments) == len(found)
    return found


def leftovers(ix):
    needed = ("MAIN_WRITELOCK", f"_MAIN_{ix.latest_generation()}.toc")
    live = tuple(segment.segment_id() for segment in ix._segments())
    return [
        name
        for name in ix.storage.list()
        if name not in needed and not (name.startswith(live) and name.endswith((".seg", ".tfidf")))
    ]


def test_the_folder_at_any_moment_of_a_commit_holds_a_whole_index(ix, tmp_path, monkeypatch):
    moments = left_by_kills(monkeypatch, tmp_path / "index", lambda: change(ix))
    outcomes = []
    for folder in moments:
        survivor = index.open_dir(folder)
        bulk_writer(survivor).cancel()
        assert leftovers(survivor) == []
        outcomes.append(keys(survivor))
    assert len(outcomes) > 40
    assert in_turn(outcomes) == [BEFORE, AFTER]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_at_any_point_leaves_a_whole_index(
    ix, tmp_path, monkeypatch, error
):
    for point in itertools.count():
        copy = index.open_dir(shutil.copytree(ix.storage.folder, tmp_path / str(point)))
        calls, succeeded = itertools.count(), False

        def fail(calls=calls, point=point):
            if next(calls) == point:
                raise error

        with monkeypatch.context() as patch, suppress(type(error)):
            before_each_disk_operation(patch, fail)
            change(copy)
            succeeded = True
        bulk_writer(copy, timeout=0).cancel()
        assert leftovers(copy) == []
        if succeeded or isinstance(error, OSError):
            assert keys(copy) == (AFTER if succeeded else BEFORE)
        else:
            assert keys(copy) in (BEFORE, AFTER)
        if next(calls) <= point:
            break
    assert point > 40


def test_a_failed_write_that_the_caller_swallows_does_not_pass_as_a_commit(ix, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", full)
    with (
        pytest.raises(IndexingError, match="dropped"),
        bulk_writer(ix, memory_mb=0.0001) as writer,
        suppress(OSError),
    ):
        writer.update_document(id="a", body="word")
    assert (keys(ix), leftovers(ix)) == (BEFORE, [])


def test_an_exception_drops_the_segments_that_were_already_written(ix):
    with pytest.raises(ZeroDivisionError), bulk_writer(ix, memory_mb=0.0001) as writer:
        writer.update_document(id="a", body="word")
        assert leftovers(ix)
        raise ZeroDivisionError
    assert (keys(ix), leftovers(ix)) == (BEFORE, [])


def test_a_segment_and_the_table_of_contents_are_on_disk_before_the_rename(ix, monkeypatch):
    synced, fsync, rename = set(), os.fsync, os.rename

    def checked_rename(draft, name, **options):
        rename(draft, name, **options)
        new = ix.storage._fpath(f"{ix._segments()[0].segment_id()}.seg")
        assert {Path(ix.storage.folder, name).stat().st_ino, Path(new).stat().st_ino} <= synced

    monkeypatch.setattr(os, "fsync", lambda fd: (fsync(fd), synced.add(os.fstat(fd).st_ino)))
    monkeypatch.setattr(os, "rename", checked_rename)
    change(ix)
    assert keys(ix) == AFTER


HOLD_THE_LOCK = """
import sys
from whoosh import index
from whoosh_tfidf.writing import bulk_writer
writer = bulk_writer(index.open_dir(sys.argv[1]), memory_mb=0.0001)
writer.update_document(id="a", body="lost")
print(flush=True)
input()
"""


def test_another_process_is_named_while_it_writes_and_harmless_once_killed(ix):
    command = [sys.executable, "-c", HOLD_THE_LOCK, str(ix.storage.folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        try:
            assert other.stdout.readline()
            with pytest.raises(index.LockError, match=r"MAIN_WRITELOCK of the index in .*index"):
                bulk_writer(ix, timeout=0.02)
            assert leftovers(ix)
        finally:
            other.kill()
    bulk_writer(ix).cancel()
    assert (keys(ix), leftovers(ix)) == (BEFORE, [])


@pytest.mark.parametrize("on_disk", [True, False])
def test_threads_wait_for_each_other_and_lose_nothing(ix, on_disk):
    ix = ix if on_disk else create(RamStorage())

    def add(number):
        with bulk_writer(ix) as writer:
            writer.add_document(id=str(number), body="word")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(16)))
    assert sorted(keys(ix)) == sorted([*BEFORE, *map(str, range(16))])


def test_our_writer_and_whooshs_exclude_each_other(ix):
    with bulk_writer(ix), pytest.raises(index.LockError):
        ix.writer()
    with ix.writer(), pytest.raises(index.LockError):
        bulk_writer(ix, timeout=0)


def test_a_read_only_index_is_refused_at_once(ix):
    with pytest.raises(ReadOnlyError, match="read-only"):
        bulk_writer(index.open_dir(ix.storage.folder, readonly=True))


def test_open_readers_keep_their_commit_through_a_merge(ix):
    commit = latest_commit(ix)
    with ix.reader() as reader:
        change(ix)
        assert [reader.stored_fields(docnum)["id"] for docnum in range(3)] == BEFORE
    assert [segment.postings("id").terms[0].decode() for segment in commit.segments] == BEFORE


def test_files_that_cannot_be_removed_yet_go_at_a_later_commit(ix, monkeypatch):
    def in_use(_, **__):  # As on Windows, while a reader has the file mapped.
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr(os, "remove", in_use)
        change(ix)
    assert keys(ix) == AFTER and leftovers(ix)
    bulk_writer(ix).commit()
    assert leftovers(ix) == []


def test_the_writer_has_nothing_mapped_when_it_removes_old_files(ix, monkeypatch):
    maps, removed, remove = weakref.WeakSet(), [], os.remove

    class Tracked(mmap.mmap):
        def __init__(self, *_, **__):
            maps.add(self)

    monkeypatch.setattr(mmap, "mmap", Tracked)
    monkeypatch.setattr(
        os, "remove", lambda path, **where: (removed.append(len(maps)), remove(path, **where))
    )
    change(ix)
    assert set(removed) == {0}
