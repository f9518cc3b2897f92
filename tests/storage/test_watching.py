"""Each call sees the latest commit, however long nothing changed and however coarse the clock."""

import os
import shutil
from types import SimpleNamespace

import pytest
from whoosh import index

from tests.indexes import schema
from whoosh_tfidf import bulk_writer
from whoosh_tfidf.index.registry import latest_statistics
from whoosh_tfidf.segments import watching


def make(folder, *bodies):
    folder.mkdir()
    with index.create_in(folder, schema()).writer() as writer:
        for body in bodies:
            writer.add_document(body=body)
    return index.open_dir(folder)


def add(writer):
    with writer:
        writer.add_document(body="bb")


def rename_into_place(ix, live, new):
    live.rename(live.with_name("old"))
    new.rename(live)


def make_again(ix, live, new):
    shutil.rmtree(live)
    make(live, "aa", "bb")


CHANGES = [
    lambda ix, live, new: add(bulk_writer(ix)),
    lambda ix, live, new: add(ix.writer()),
    lambda ix, live, new: shutil.copytree(new, live, dirs_exist_ok=True),
    rename_into_place,
    make_again,
]


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(watching, "time", clock)
    return clock


@pytest.mark.parametrize("change", CHANGES)
def test_a_quiet_index_is_not_listed_and_its_next_commit_is_seen(tmp_path, clock, change):
    ix, _ = make(tmp_path / "live", "aa"), make(tmp_path / "new", "aa", "bb")
    os.utime(tmp_path / "live", (1.5, 1.5))
    first = latest_statistics(ix)
    for clock.now in (0, 0.1):
        latest_statistics(ix)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(os, "listdir")
        assert latest_statistics(ix) is first
    change(ix, tmp_path / "live", tmp_path / "new")
    assert (first.doc_count, latest_statistics(ix).doc_count) == (1, 2)


@pytest.mark.parametrize("change", CHANGES)
def test_a_commit_that_changes_no_timestamp_is_seen(tmp_path, clock, monkeypatch, change):
    ix, _ = make(tmp_path / "live", "aa"), make(tmp_path / "new", "aa", "bb")
    frozen = SimpleNamespace(st_ino=1, st_mtime_ns=2 * 10**9, st_ctime_ns=2 * 10**9)
    monkeypatch.setattr(
        watching, "os", SimpleNamespace(stat=lambda _: frozen, fstat=lambda _: frozen, sep=os.sep)
    )
    for clock.now in (0, 0.1, 1.8, 1.9):
        assert latest_statistics(ix).doc_count == 1
    change(ix, tmp_path / "live", tmp_path / "new")
    assert latest_statistics(ix).doc_count == 2
