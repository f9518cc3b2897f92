"""An index that is renamed into place, or copied over another, loses nothing."""

import itertools
import shutil
from contextlib import suppress

import pytest
from whoosh import index

from tests.indexes import schema
from tests.storage.folders import before_each_disk_operation, files, ids, make
from whoosh_tfidf import Collection, bulk_writer, open_searcher
from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.segments.locking import ReplacedError


def swap(folder):
    (folder / "live").rename(folder / "old")
    (folder / "new").rename(folder / "live")


@pytest.mark.parametrize(
    "work", [lambda b: b.add({"id": "a", "text": "x"}), lambda b: b.delete("a")]
)
@pytest.mark.parametrize("swap_first", [True, False])
def test_a_batch_on_an_index_that_was_renamed_away_is_refused(tmp_path, work, swap_first):
    live, _ = make(tmp_path / "live", "a b"), make(tmp_path / "new", "c", "d")
    new = files(tmp_path / "new")
    with pytest.raises(ReplacedError, match="nothing was committed"), live.batch() as batch:
        steps = [lambda: work(batch), lambda: swap(tmp_path)]
        for step in reversed(steps) if swap_first else steps:
            step()
    assert files(tmp_path / "live") == new
    assert ids(tmp_path / "old") == ["a", "b"]
    live.add([{"id": "e", "text": "e"}])
    assert ids(tmp_path / "live") == ["c", "d", "e"]


def test_a_rename_at_any_moment_of_a_commit_leaves_both_indexes_whole(tmp_path, monkeypatch):
    make(tmp_path / "start/live", "a", manifest="old")
    make(tmp_path / "start/new", "c", "d", manifest="new")
    for point in itertools.count():
        folder, calls = (
            shutil.copytree(tmp_path / "start", tmp_path / str(point)),
            itertools.count(),
        )

        def swap_once(calls=calls, point=point, folder=folder):
            if next(calls) == point:
                swap(folder)

        acknowledged = False
        with monkeypatch.context() as patch, suppress(ReplacedError):
            before_each_disk_operation(patch, swap_once)
            with Collection.open(folder / "live").batch() as batch:
                batch.add({"id": "b", "text": "b"})
                batch.manifest = "changed"
            acknowledged = True
        if not (folder / "old").exists():
            break
        assert ids(folder / "old") == (["a", "b"] if acknowledged else ["a"])
        assert files(folder / "live").items() >= files(tmp_path / "start/new").items()
        assert ids(folder / "live") == ["c", "d"]
    assert point > 20


def test_a_link_that_is_turned_to_another_index_is_noticed(tmp_path):
    make(tmp_path / "one", "a"), make(tmp_path / "two", "b")
    (link := tmp_path / "live").symlink_to("one")
    with pytest.raises(ReplacedError), Collection.open(link).batch() as batch:
        batch.add({"id": "c", "text": "c"})
        link.unlink()
        link.symlink_to("two")
    assert (ids(tmp_path / "one"), ids(tmp_path / "two")) == (["a"], ["b"])


@pytest.mark.parametrize("commits", [[], ["a"]])
def test_an_open_collection_takes_the_language_of_the_index_in_its_place(tmp_path, commits):
    live = make(tmp_path / "live", *commits)
    assert live.language == "en"
    make(tmp_path / "new", *commits, language="zh")
    swap(tmp_path)
    assert live.language == "zh"
    live.add([{"id": "z", "text": "我们在北京学习中文"}])
    assert live.search("中文")[0].snippet.html == "我们在北京学习<mark>中文</mark>"


@pytest.mark.parametrize("new_commits", [["x"], ["x", "y", "z"], ["w", "x", "y", "z"]])
def test_a_folder_that_mixes_two_indexes_is_refused_and_left_alone(tmp_path, new_commits):
    live, new = make(tmp_path / "live", "a", "b"), make(tmp_path / "new", *new_commits)
    assert len(live) == 2
    with pytest.raises(ReplacedError), live.batch() as batch:
        batch.add({"id": "c", "text": "c"})
        shutil.copytree(new.path, live.path, dirs_exist_ok=True)
    mixed = files(live.path)
    for call in (live.__len__, live.batch, live.compact, lambda: Collection.open(live.path)):
        with pytest.raises(FormatError, match=r"mixes two indexes.*_MAIN_2\.toc"):
            call()
    assert files(live.path) == mixed
    (live.path / "_MAIN_2.toc").unlink()
    assert ids(live.path) == new_commits


def test_two_stock_indexes_in_one_folder_are_refused(tmp_path):
    for name, commits in (("live", 3), ("new", 1)):
        (tmp_path / name).mkdir()
        ix = index.create_in(tmp_path / name, schema())
        for _ in range(commits):
            with ix.writer() as writer:
                writer.add_document(body=name)
    shutil.copytree(tmp_path / "new", tmp_path / "live", dirs_exist_ok=True)
    for call in (open_searcher, bulk_writer):
        with pytest.raises(FormatError, match="mixes"):
            call(index.open_dir(tmp_path / "live"))


def test_later_commits_of_the_same_index_may_be_copied_over_it(tmp_path):
    source = make(tmp_path / "source", "a")
    shutil.copytree(source.path, tmp_path / "mirror")
    source.delete("a")
    source.add([{"id": "b", "text": "b"}])
    shutil.copytree(source.path, tmp_path / "mirror", dirs_exist_ok=True)
    assert ids(tmp_path / "mirror") == ["b"]
