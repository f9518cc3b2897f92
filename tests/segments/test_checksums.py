"""Any changed byte of what we write is found, and is reported as FormatError."""

import random
import shutil

import pytest
from whoosh import fields
from whoosh.filedb.filestore import RamStorage

from tests.storage.folders import files, flip, ids, make
from whoosh_tfidf import Collection, bulk_writer, open_searcher, release
from whoosh_tfidf.cli import run
from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.segments.checking import check_caches, check_files


def in_memory(open_writer):
    ix = RamStorage().create_index(fields.Schema(body=fields.TEXT(stored=True)))
    with open_writer(ix) as writer:
        writer.add_document(body="Take 10 mg")
        writer.manifest = b"{}"
    return ix.storage.open_index()


def read(ix):
    release(ix)
    with open_searcher(ix) as searcher:
        found = [docnum for docnum, _ in searcher.rank("take", "body")]
        return found, searcher.stored_fields(0)["body"]


def each_harm(ix, suffix, step):
    """Flips a bit in the file's bytes in turn, cuts it, lengthens it, and at last removes it."""
    rng, stored = random.Random(0), ix.storage.files
    (name,) = [name for name in stored if name.endswith(suffix)]
    data = stored[name]
    for at in {*range(0, len(data), step), *range(min(12, len(data))), *range(len(data))[-12:]}:
        stored[name] = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
        yield
    for stored[name] in (b"", data[: len(data) // 2], data[:-1], data + b"\0", bytes(len(data))):
        yield
    if suffix != ".toc":
        del stored[name]
        yield


@pytest.mark.parametrize("suffix", [".seg", ".toc", ".manifest"])
def test_a_flipped_bit_in_any_byte_fails_the_check(suffix):
    ix = in_memory(bulk_writer)
    assert list(check_files(ix).values()) == [True]
    for _ in each_harm(ix, suffix, step=1):
        with pytest.raises(FormatError, match=suffix):
            check_files(ix)


def test_reading_a_damaged_segment_raises_nothing_but_format_error():
    ix, refused = in_memory(bulk_writer), 0
    for _ in each_harm(ix, ".seg", step=7):
        try:
            assert read(ix) == ([0], "Take 10 mg")
        except FormatError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("part", [".trm", ".pst", "._stored.col", ".seg"])
def test_damage_to_a_segment_without_a_checksum_is_reported_where_it_is_met(part):
    ix = in_memory(lambda ix: ix.writer())
    (segment,) = ix._segments()
    data = ix.storage.files[name := segment.make_filename(".seg")]
    start, size = len(data) - 50, 50
    if part != ".seg":
        start, size = segment.open_compound_file(ix.storage).range(segment.make_filename(part))
    size = 10 if part.endswith(".col") else size
    ix.storage.files[name] = data[:start] + bytes(size) + data[start + size :]
    with pytest.raises(FormatError, match=name):
        read(ix)
    with pytest.raises(FormatError, match=name), bulk_writer(ix) as writer:
        writer.add_document(body="b")
        writer.commit(optimize=True)


def test_a_changed_dose_is_found_by_the_check_and_spreads_to_no_copy_or_merge(tmp_path, capsys):
    collection = make(tmp_path / "index")
    collection.add([{"id": "dose", "text": "Take 10 mg"}, *({"id": n, "text": "x"} for n in "abc")])
    collection.delete("a")
    (segment,) = collection.path.glob("*.seg")
    flip(segment, segment.read_bytes().index(b"10 mg"), bit=3)
    live, before = make(tmp_path / "live", "kept"), files(collection.path)
    for call in (
        lambda: collection.copy(tmp_path / "copy"),
        lambda: collection.copy(live.path, replace=True),
        collection.compact,
        lambda: bulk_writer(collection.index).commit(optimize=True),
        lambda: bulk_writer(live.index).add_reader(collection.index.reader()),
        lambda: check_caches(collection.index),
    ):
        with pytest.raises(FormatError, match=segment.name):
            call()
    assert run(["info", str(collection.path), "--check"]) == 1
    assert f"{segment.name} is damaged" in capsys.readouterr().err
    assert (files(collection.path), ids(live.path)) == (before, ["kept"])
    assert not (tmp_path / "copy").exists()


def test_a_backup_replaces_a_collection_that_has_lost_a_segment(tmp_path):
    make(tmp_path / "index", "aa").copy(tmp_path / "backup")
    next((tmp_path / "index").glob("*.seg")).unlink()
    with pytest.raises(FormatError, match="gone"):
        len(Collection.open(tmp_path / "index"))
    Collection.open(tmp_path / "backup").copy(tmp_path / "index", replace=True)
    assert ids(tmp_path / "index") == ["aa"]


@pytest.mark.parametrize("by_stock", [True, False])
def test_a_cut_table_of_contents_is_reported_and_costs_no_segment(tmp_path, by_stock):
    collection = make(tmp_path / "index", "aa")
    if by_stock:
        collection.index.optimize()
    (table,) = collection.path.glob("*.toc")
    whole = table.read_bytes()
    for data in (whole[:200], whole[:200] + b"."):
        table.write_bytes(data)
        for call in (lambda: Collection.open(collection.path), collection.batch):
            with pytest.raises(FormatError, match=table.name):
                call()
    table.write_bytes(whole)
    assert ids(collection.path) == ["aa"]


def test_stock_whoosh_extends_and_optimises_what_we_write(tmp_path):
    folder = shutil.copytree(make(tmp_path / "made", "aa", "bb").path, tmp_path / "index")
    ix = Collection.open(folder).index
    with ix.writer() as writer:
        writer.add_document(id="cc", text="cc")
    assert sorted(check_files(ix).values()) == [False, True, True]
    ix.optimize()
    with ix.reader() as reader:
        assert [stored["id"] for stored in reader.all_stored_fields()] == ["aa", "bb", "cc"]
