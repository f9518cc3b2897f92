"""No state of a cache file gives a wrong answer."""

import errno
import gc
import io
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from whoosh.filedb.filestore import FileStorage

from tests.indexes import example_index, index_of
from whoosh_tfidf import MarkovReranker, TfIdfIg, open_searcher, release
from whoosh_tfidf.segments import cache, cache_format


def answer(ix):
    with open_searcher(ix, TfIdfIg("category"), MarkovReranker()) as searcher:
        return searcher.rank("convert string int", "body")


RIGHT = answer(example_index())


@pytest.fixture
def ix(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_WORTH_MAPPING", 1)
    return example_index(storage=FileStorage(str(tmp_path)))


def flip(data, rng):
    at = rng.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]


@pytest.mark.parametrize("still_mapped", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        flip,
        lambda data, rng: data[: rng.randrange(len(data))],
        lambda data, rng: data + b"x",
        lambda data, rng: b"",
    ],
)
def test_a_damaged_cache_is_rebuilt(ix, tmp_path, damage, still_mapped):
    rng = random.Random(0)
    answer(ix)
    whole = {path: path.read_bytes() for path in tmp_path.glob("*.tfidf")}
    for _ in range(10):
        if not still_mapped:
            release(ix)
        for path, data in whole.items():
            path.write_bytes(damage(data, rng))  # In place, under the mapping.
        assert answer(ix) == RIGHT
        assert {path: path.read_bytes() for path in whole} == whole


def test_damage_to_a_small_cache_does_not_reach_the_process_that_has_read_it(tmp_path):
    ix = example_index(storage=FileStorage(str(tmp_path)))
    answer(ix)
    for path in tmp_path.glob("*.tfidf"):
        path.write_bytes(bytes(path.stat().st_size))
    with open_searcher(ix) as ours, open_searcher(example_index()) as fresh:
        assert ours.rank("bake int", "body") == fresh.rank("bake int", "body")


def test_swapped_and_foreign_caches_are_rebuilt(ix, tmp_path):
    answer(ix)
    release(ix)
    first, second = tmp_path.glob("*.tfidf")
    data = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(data)
    assert answer(ix) == RIGHT

    release(ix)
    other = tmp_path / "other"
    documents = [{"body": "int string convert", "category": label} for label in "abcdef"]
    answer(index_of(documents, storage=FileStorage(str(other)).create()))
    for path in other.glob("*.tfidf"):
        next(tmp_path.glob("*" + "".join(path.suffixes))).write_bytes(path.read_bytes())
    assert answer(ix) == RIGHT


@given(st.randoms(use_true_random=False), st.binary(max_size=40))
def test_the_reader_refuses_any_changed_bytes(rng, noise):
    with open_searcher(example_index()) as searcher:
        file = io.BytesIO()
        cache_format.dump(searcher.statistics.field("body").parts[0], "identity", file)
    data = file.getvalue()
    assert cache_format.load(memoryview(data), "identity") is not None
    at = rng.randrange(len(data))
    every_preamble_bit = [
        data[:n] + bytes([data[n] ^ 1 << b]) + data[n + 1 :] for n in range(16) for b in range(8)
    ]
    for changed in (
        noise,
        flip(data, rng),
        data[:at] + noise + data[at + 1 :],
        *every_preamble_bit,
    ):
        assert changed == data or cache_format.load(memoryview(changed), "identity") is None


@pytest.mark.parametrize(
    ("owner", "name", "code"),
    [
        (cache_format, "dump", errno.ENOSPC),
        (Path, "open", errno.EROFS),
        (Path, "replace", errno.EACCES),  # What Windows says while another process maps the file.
    ],
)
def test_arrays_that_cannot_be_saved_are_kept_in_memory(
    ix, tmp_path, monkeypatch, owner, name, code
):
    def refuse(*args, **kwargs):
        raise OSError(code, "refused")

    before = set(tmp_path.iterdir())
    monkeypatch.setattr(owner, name, refuse)
    assert answer(ix) == RIGHT
    assert set(tmp_path.iterdir()) == before


KILLED_BUILDER = """
import io, os, sys
from whoosh import index
from whoosh_tfidf import open_searcher
from whoosh_tfidf.segments import cache_format

def dump(arrays, identity, file, whole=cache_format.dump):
    whole(arrays, identity, file)
    file.truncate(int(file.tell() * float(sys.argv[2])))
    os._exit(9)

cache_format.dump = dump
open_searcher(index.open_dir(sys.argv[1])).rank("int", "body")
"""


@pytest.mark.parametrize("share", ["0", "0.5", "1"])
def test_a_killed_builder_leaves_nothing_behind_for_long(ix, tmp_path, share):
    assert subprocess.run([sys.executable, "-c", KILLED_BUILDER, tmp_path, share]).returncode == 9
    assert list(tmp_path.glob("*.tmp"))
    assert answer(ix) == RIGHT
    assert not list(tmp_path.glob("*.tmp"))


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of mappings")
def test_old_commits_are_unmapped_without_the_cycle_collector(ix, tmp_path):
    def mapped():
        return [
            line
            for line in Path("/proc/self/maps").read_text().splitlines()
            if f"{tmp_path}/" in line
        ]

    gc.disable()
    try:
        for _ in range(3):
            with open_searcher(ix, TfIdfIg("category"), MarkovReranker()) as searcher:
                searcher.rank("convert string int", "body")
            del searcher
            ix.optimize()
        answer(ix)
        assert len([line for line in mapped() if ".tfidf" in line]) == 2
        release(ix)
        assert not [line for line in mapped() if ".tfidf" in line]
    finally:
        gc.enable()
