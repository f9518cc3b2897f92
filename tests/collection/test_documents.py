import json
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh import fields, index, qparser

from whoosh_tfidf import (
    ClosedError,
    Collection,
    DocumentError,
    FormatError,
    LimitError,
    UnknownDocumentError,
)

ANY_TEXT = st.text(st.characters() | st.sampled_from("\0\ud800\udfff ab"), max_size=20)
DOCUMENTS = st.fixed_dictionaries(
    {"id": ANY_TEXT.filter(bool), "text": ANY_TEXT | st.none()},
    optional={
        "title": ANY_TEXT | st.none(),
        "url": ANY_TEXT | st.none(),
        "category": ANY_TEXT | st.integers() | st.lists(ANY_TEXT) | st.tuples(ANY_TEXT),
        **{name: st.dates() | ANY_TEXT for name in ("_boost", "words", "fields", "a b", 7)},
    },
)


def test_any_documents_come_back_as_given(make):
    collection = make()

    @given(st.lists(DOCUMENTS, max_size=4, unique_by=lambda document: document["id"]))
    def check(documents):
        assert collection.add(documents) == len(documents)
        for document in documents:
            assert collection.get(document["id"]) == document
            json.dumps(collection.search(document["text"] or "").as_dict(), default=str)

    check()


def test_a_hit_has_the_documents_fields(make):
    document = {"title": "T", "text": "x", "url": "/t", "category": 5, "day": date(2020, 1, 2)}
    (hit,) = make(document).search("x")
    assert (hit.id, hit.title, hit.url, hit.categories) == ("0", "T", "/t", ["5"])
    assert hit.fields == {"day": date(2020, 1, 2)}


def test_adding_an_id_again_replaces_its_document(make):
    collection = make("old")
    collection.add([{"id": "0", "text": "newer"}, {"id": 0, "text": "newest"}])
    assert len(collection) == 1
    assert [collection.search(word).total for word in ("old", "newer", "newest")] == [0, 0, 1]


def test_delete_takes_ids_or_a_list_and_counts_those_that_were_there(make):
    collection = make(*"abcde")
    assert collection.delete("0", 1, "missing") == 2
    assert collection.delete(iter(["2", "2"])) == 1
    assert [id in collection for id in (0, "3", 4, None)] == [False, True, True, False]
    with pytest.raises(UnknownDocumentError, match="'0'"):
        collection.get(0)


@pytest.mark.parametrize(
    ("bad", "error", "cause"),
    [
        ({"text": "x"}, DocumentError, "no id"),
        ({"id": 1.5, "text": "x"}, DocumentError, "not float"),
        ({"id": "b", "body": "x"}, DocumentError, "id 'b'.*no 'text'.*'body'"),
        ({"id": "b", "text": b"x"}, DocumentError, "id 'b'.*'text'.*bytes"),
        ({"id": "b", "text": "x", "category": {"a": 1}}, DocumentError, "category.*dict"),
        ({"id": "b", "text": "x", "lock": threading.Lock()}, DocumentError, "id 'b'.*pickle"),
        ("text", DocumentError, "dict"),
        ({"id": "b" * 5000, "text": "x"}, LimitError, "4,096"),
        ({"id": "b", "text": "x" * 16_000_000}, LimitError, "16,000,000"),
    ],
)
def test_a_bad_document_is_named_and_nothing_is_added(make, bad, error, cause):
    collection = make("kept")
    with pytest.raises(error, match=f"Document 2 .*{cause}"):
        collection.add([{"id": "0", "text": "replaced"}, bad])
    assert collection.get("0")["text"] == "kept"
    assert collection.add([{"id": "c", "text": "the lock is free"}]) == 1


def test_the_manifest_is_committed_with_its_batch_or_not_at_all(make):
    collection = make()
    for manifest in ({"run": 1}, {"run": 2}):
        with collection.batch() as batch:
            batch.manifest = manifest
    with pytest.raises(RuntimeError), collection.batch() as batch:
        batch.add({"id": "a", "text": "x"})
        batch.manifest = {"run": 3}
        raise RuntimeError
    collection.add([{"id": "b", "text": "x"}])
    collection.index.optimize()
    with collection.batch() as batch:
        assert batch.manifest == {"run": 2}
    assert [hit.id for hit in collection.search("x")] == ["b"]
    assert len(list(collection.path.glob("*manifest*"))) == 1


def test_the_manifest_is_read_without_the_lock(make):
    collection = make()
    assert collection.manifest() is None
    with collection.batch() as batch:
        batch.manifest = 1
    with collection.batch() as batch:
        batch.manifest = 2
        assert collection.manifest() == 1


def test_a_batch_that_changes_nothing_commits_nothing(make):
    collection = make("x")
    generation = collection.index.latest_generation()
    with collection.batch() as batch:
        batch.delete("missing")
        batch.manifest = None
    assert collection.add([]) == 0
    assert collection.index.latest_generation() == generation


def test_a_batch_holds_the_write_lock(make):
    collection = make()
    with collection.batch(), pytest.raises(index.LockError):
        collection.batch(timeout=0)


def test_create_never_touches_a_folder_that_is_in_use(make, tmp_path):
    collection = make("Häuser", language="de")
    with pytest.raises(FileExistsError, match=r"Collection\.open"):
        Collection.create(collection.path)
    again = Collection.create(collection.path, exist_ok=True)
    assert (again.language, len(again)) == ("de", 1)
    with pytest.raises(FileExistsError, match="not empty"):
        Collection.create(tmp_path, exist_ok=True)
    with pytest.raises(ValueError, match="Unknown language"):
        Collection.create(tmp_path / "new", "klingon")
    assert os.listdir(tmp_path) == [collection.path.name]  # noqa: PTH208


def test_many_may_create_the_same_collection_at_once(tmp_path):
    def start(number):
        with Collection.create(tmp_path / "shared", exist_ok=True) as collection:
            collection.add([{"id": number, "text": "x"}])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(4)))
    assert len(Collection.open(tmp_path / "shared")) == 4


def test_open_says_what_it_found_in_place_of_a_collection(make, tmp_path):
    with pytest.raises(FileNotFoundError, match="create"):
        Collection.open(tmp_path / "missing")
    index.create_in(tmp_path, fields.Schema(body=fields.TEXT))
    with pytest.raises(FormatError, match="open_searcher"):
        Collection.open(tmp_path)
    path = make().path
    for content, cause in (('{"format": 3}', "Upgrade"), ("{", "damaged")):
        (path / "collection.json").write_text(content)
        with pytest.raises(FormatError, match=cause):
            Collection.open(path)


def test_the_folder_is_an_ordinary_whoosh_index(make):
    collection = make({"title": "Cats", "text": "They are sleeping."}, "dogs")
    collection.add([{"id": "later", "text": "sleep well"}])
    assert not any(path.is_dir() for path in collection.path.iterdir())
    ix = index.open_dir(collection.path)
    ix.optimize()
    with ix.searcher() as searcher:
        (hit,) = searcher.search(qparser.QueryParser("text", ix.schema).parse("cat sleeps"))
        assert (hit["id"], hit["title"], hit["text"]) == ("0", "Cats", "They are sleeping.")
    assert collection.search("they")[0].snippet.html == "<mark>They</mark> are sleeping."


def test_a_commit_by_another_process_is_seen(make):
    collection = make("first")
    assert collection.search("second").total == 0
    script = "import sys, whoosh_tfidf as w; w.Collection.open(sys.argv[1]).add({'id': 1, 'text': 'second'})"  # noqa: E501
    subprocess.run([sys.executable, "-c", script, collection.path], check=True)
    assert collection.search("second").total == 1


def test_threads_see_whole_batches_while_others_write(make):
    collection = make()

    def write(writer):
        for turn in range(6):
            collection.add({"id": f"{writer} {turn} {n}", "text": f"pair {n}"} for n in "xy")

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, writer) for writer in range(2)]

        def read(_):
            while not all(writer.done() for writer in writers):
                page = collection.search("pair", limit=50)
                assert page.total % 2 == 0
                assert all(hit.snippet == f"pair {hit.id[-1]}" for hit in page)

        list(pool.map(read, range(2)))
    assert [writer.result() for writer in writers] == [None, None]
    assert len(collection) == 24


def test_a_page_outlives_its_collection(make):
    collection = make("the library")
    page = collection.search("libary library")
    collection.close()
    assert pickle.loads(pickle.dumps(page)).as_dict() == page.as_dict()
    assert page[0].snippet.html == "the <mark>library</mark>"
    with pytest.raises(ClosedError):
        collection.search("library")


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's memory map")
def test_close_unmaps_the_files(make):
    collection = make({"title": "a", "text": "some words", "category": "c"})
    collection.add([{"id": "b", "text": "more words"}])
    page = collection.search('"some words" wor* a.b', expand=True)
    assert str(collection.path) in Path("/proc/self/maps").read_text()
    assert page.suggestion is None
    collection.close()
    assert str(collection.path) not in Path("/proc/self/maps").read_text()
