"""Copies, compaction and manifests."""

import errno
import os
import shutil
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from whoosh.filedb.filestore import FileStorage

from tests.collection.test_stored_format import DOCUMENTS, archive
from tests.storage.folders import files, ids, in_turn, left_by_kills, make
from whoosh_tfidf import Collection, bulk_writer
from whoosh_tfidf.backends.folder import manifests
from whoosh_tfidf.backends.folder.marker import is_collection
from whoosh_tfidf.cli import run
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.segments.checking import check_caches, check_files

SECRET = "xylophonist"


def holds(folder, word):
    return any(word.encode() in data for data in files(folder).values())


def state(folder):
    with Collection.open(folder) as collection:
        return ids(folder), collection.manifest(), collection.language


@pytest.fixture
def source(tmp_path):
    source = make(tmp_path / "source", f"aa bb cc {SECRET}", "dd", manifest={"run": 1})
    source.delete(SECRET)
    assert holds(source.path, SECRET)
    return source


def test_a_copy_answers_as_its_source_and_holds_no_deleted_text(source, tmp_path):
    source.copy(target := tmp_path / "backups" / "copy")
    assert state(target) == (["aa", "bb", "cc", "dd"], {"run": 1}, "en")
    assert not holds(target, SECRET)
    copy = Collection.open(target)
    assert list(copy.search("aa dd")) == list(source.search("aa dd"))
    assert {finding.state for finding in check_caches(copy.index)} == {"sound"}


def test_a_source_that_cannot_be_written_and_has_no_caches_is_copied(source, tmp_path, monkeypatch):
    folder = shutil.copytree(source.path, tmp_path / "ro", ignore=shutil.ignore_patterns("*.tfidf"))
    before, path_open = files(folder), Path.open

    def read_only(path, mode="r", *args, **options):  # Permissions would not stop root.
        if path.parent == folder and "r" not in mode:
            raise OSError(errno.EROFS, "Read-only file system")
        return path_open(path, mode, *args, **options)

    monkeypatch.setattr(Path, "open", read_only)
    os.utime(folder, (1, 1))
    Collection.open(folder).copy(tmp_path / "copy")
    assert (files(folder), folder.stat().st_mtime) == (before, 1)
    assert state(tmp_path / "copy") == state(source.path)


def test_a_copy_overwrites_nothing_unasked(source, tmp_path):
    other = make(tmp_path / "other", "zz")
    with pytest.raises(FileExistsError, match="replace"):
        source.copy(other.path)
    with pytest.raises(FileExistsError, match="not empty"):
        source.copy(tmp_path, replace=True)
    with pytest.raises(InputError, match="this very collection"):
        source.copy(other.path / ".." / "source", replace=True)
    assert ids(other.path) == ["zz"]


@pytest.mark.parametrize("commits", [[], ["Häuser"]])
def test_replacing_swaps_documents_manifest_and_language_of_an_open_collection(source, commits):
    new = make(source.path.with_name("new"), *commits, language="de")
    assert len(source.search("aa")) == 1
    new.copy(source.path, replace=True)
    assert (source.language, source.manifest(), len(source.search("aa"))) == ("de", None, 0)
    source.add([{"id": "more", "text": "Häusern"}])
    assert {hit.id for hit in source.search("haus")} == {*commits, "more"}
    assert not holds(source.path, SECRET)


def test_a_killed_replacement_leaves_the_old_content_or_the_new(source, tmp_path, monkeypatch):
    new, before = make(tmp_path / "new", "xx", language="de", manifest=2), state(source.path)
    moments = left_by_kills(monkeypatch, source.path, lambda: new.copy(source.path, True))
    assert in_turn(map(state, moments)) == [before, (["xx"], 2, "de")]


def test_a_killed_copy_is_whole_or_no_collection_and_can_be_made_again(tmp_path, monkeypatch):
    source, target = make(tmp_path / "source", "aa", manifest=1), tmp_path / "target"
    for folder in left_by_kills(monkeypatch, target, lambda: source.copy(target))[::-3]:
        if not is_collection(folder):
            source.copy(folder)
        assert state(folder) == (["aa"], 1, "en")


def test_copies_taken_while_another_writes_are_each_one_commit(tmp_path):
    source, done = make(tmp_path / "source"), threading.Event()

    def write():
        while not done.is_set():
            with source.batch() as batch:
                batch.manifest = number = (batch.manifest or 0) + 1
                for id in "ab":
                    batch.add({"id": id, "text": str(number)})

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            for number in range(8):
                source.copy(tmp_path / "copy", replace=number > 0)
                with Collection.open(tmp_path / "copy") as copy:
                    texts = [copy.get(id)["text"] for id in "ab" if id in copy]
                    assert texts == [str(copy.manifest())] * 2 * bool(copy.manifest())
        finally:
            done.set()
        writing.result()


def test_compacting_removes_deleted_text_and_changes_nothing_else(source):
    before = state(source.path)
    source.compact()
    assert not holds(source.path, SECRET)
    assert state(source.path) == before


def test_a_segment_larger_than_the_memory_setting_is_purged_within_it(tmp_path):
    collection = make(tmp_path, SECRET)
    text = " ".join(f"w{number % 300}" for number in range(1500))
    collection.add({"id": number, "text": text} for number in range(800))
    bulk_writer(collection.index).commit(optimize=True)
    collection.delete(SECRET)
    tracemalloc.start()
    try:
        with bulk_writer(collection.index, memory_mb=10) as writer:
            writer.purge()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 * 2**20 and collection.info()["segments"] > 1
    assert not holds(tmp_path, SECRET)
    assert [hit.id for hit in collection.search("w7", limit=2000)] == list(map(str, range(800)))


def test_the_commands_copy_replace_and_compact(source, tmp_path, capsys):
    command = ["copy", str(source.path), str(tmp_path / "copy")]
    assert [run(command), run(command), run([*command, "--replace"])] == [0, 1, 0]
    assert capsys.readouterr().out.count("Copied 4 documents") == 2
    assert run(["compact", str(source.path)]) == 0
    assert not holds(source.path, SECRET)


def test_whooshs_writer_keeps_the_committed_manifest_and_adopts_no_other(tmp_path, monkeypatch):
    collection = make(tmp_path / "index", "aa", manifest=1)

    def change():
        with collection.batch() as batch:
            batch.delete("aa")
            batch.manifest = 2

    def after_stock_and_our_commit(folder):
        FileStorage(str(folder)).open_index().optimize()
        found = state(folder)
        bulk_writer(FileStorage(str(folder)).open_index()).commit()
        assert state(folder) == found and len(list(folder.glob("*manifest*"))) == 1
        return found

    moments = left_by_kills(monkeypatch, collection.path, change)
    assert in_turn(map(after_stock_and_our_commit, moments)) == [(["aa"], 1, "en"), ([], 2, "en")]
    assert not hasattr(collection.index.schema, "manifest")


def test_a_manifest_is_read_even_as_a_commit_replaces_it(source, monkeypatch):
    def overtaken(storage, name):
        monkeypatch.undo()
        with source.batch() as batch:
            batch.manifest = 2
        return read(storage, name)

    read = manifests.Contents.read_manifest
    monkeypatch.setattr(manifests.Contents, "read_manifest", overtaken)
    assert source.manifest() == 2


def test_a_collection_without_checksums_is_copied_merged_and_given_a_new_manifest(tmp_path):
    shutil.unpack_archive(archive(1), tmp_path / "old")
    old = Collection.open(tmp_path / "old")
    assert not any(check_files(old.index).values())
    old.copy(tmp_path / "copy")
    bulk_writer(old.index).commit(optimize=True)
    for collection in (old, Collection.open(tmp_path / "copy")):
        assert all(check_files(collection.index).values())
        assert [collection.get(document["id"]) for document in DOCUMENTS] == DOCUMENTS
        assert collection.manifest() == {"run": 1}
        with collection.batch() as batch:
            batch.manifest = 2
        assert (collection.manifest(), len(list(collection.path.glob("*manifest*")))) == (2, 1)
