import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.files import write
from whoosh_tfidf.sources import BadRecord, DuplicateId, ReadOptions, SourceError, Update, listing


class Index:
    """A dict that follows each run as a real index would."""

    def __init__(self, path="site.index"):
        self.path, self.manifest, self.documents = path, None, {}

    def run(self, *sources, **keywords):
        update = Update(sources, self.path, self.manifest, present=self.documents, **keywords)
        self.documents |= {document["id"]: document for document in update.documents()}
        outcome = update.outcome()
        for id in outcome.deleted:
            del self.documents[id]
        self.manifest = json.loads(json.dumps(outcome.manifest))
        return outcome

    @property
    def texts(self):
        return {id: document["text"] for id, document in self.documents.items()}


@pytest.fixture
def index():
    write("docs/a.txt", "a")
    write("docs/guide/b.txt", "b")
    return Index()


DOCS = {"docs/a.txt": "a", "docs/guide/b.txt": "b"}


def link(name, target):
    try:
        Path(name).symlink_to(target)
    except OSError:
        pytest.skip("links need a privilege on Windows")


def test_a_folder_gives_ids_categories_and_urls():
    write("docs/how to/deep/ü#.txt", "x")
    index = Index()
    index.run("docs")
    [document] = index.documents.values()
    assert document["id"] == "docs/how to/deep/ü#.txt"
    assert (document["category"], document["url"]) == ("how to", "how%20to/deep/%C3%BC%23.txt")


def test_hidden_unknown_generated_and_excluded_files_and_the_index_are_left_out(index):
    for name in (".a.txt", ".git/a.txt", "a.png", "_sources/a.txt", "old/a.txt", "ix/a.json"):
        write(f"docs/{name}", "x")
    index.path = "docs/ix"
    index.run("docs", exclude=["old/"])
    assert index.texts == DOCS


def test_links_lead_to_no_loop_and_no_copy(index):
    write("outside.txt", "x")
    for name, target in {"up": "..", "self": "self", "a": "guide", "c.txt": "gone"}.items():
        link(f"docs/{name}", target)
    link("alias", "docs")
    index.run("docs", "alias")
    index.run("alias/guide")
    index.run("alias")
    assert index.texts == DOCS


def test_no_spelling_of_a_source_makes_it_a_new_one(index, monkeypatch):
    index.path = Path("site.index").absolute()
    index.run("docs")
    for name in ("docs/", "./docs", Path("docs").absolute(), "docs/guide/.."):
        assert index.run(name).files_read == 0
    monkeypatch.chdir("docs")
    assert index.run(".").unchanged == 2


@pytest.mark.parametrize("tick", [0, 10**12])
def test_an_edit_that_keeps_the_size_and_the_time_is_seen(index, tick, monkeypatch):
    monkeypatch.setattr(listing, "_CLOCK_TICK_NS", tick)
    index.run("docs")
    before = Path("docs/a.txt").stat()
    while not tick and Path("docs/a.txt").stat().st_ctime_ns == before.st_ctime_ns:
        if os.name == "nt":
            pytest.skip("Windows has no change time")
        write("docs/a.txt", "z")
    os.utime(write("docs/a.txt", "z"), ns=(before.st_atime_ns, before.st_mtime_ns))
    outcome = index.run("docs")
    assert (outcome.files_read, outcome.updated, outcome.unchanged) == (1, 1, 1)
    assert index.texts["docs/a.txt"] == "z"


def test_only_named_sources_lose_documents_and_a_missing_one_is_an_error(index):
    index.run("docs", write("c.txt", "c"))
    Path("c.txt").unlink()
    Path("docs/a.txt").unlink()
    assert index.run("docs").deleted == ["docs/a.txt"]
    with pytest.raises(SourceError, match=r"c\.txt does not exist"):
        index.run("c.txt")
    assert index.run(forget=["c.txt"]).deleted == ["c.txt"]


def test_changed_options_read_a_source_again(index):
    index.run(write("a.csv", "id,text,other\n1,a,b\n"))
    index.run("a.csv", options=ReadOptions(text_columns=["other"]))
    assert index.texts == {"1": "b"}


def test_a_source_keeps_each_option_until_it_is_given_another(index):
    table = write("a.dat", "sku,text,other\n1,a,b\n")
    index.run(table, options=ReadOptions(format="csv", id_column="sku"))
    assert index.run(table).files_read == 0
    index.run(table, options=ReadOptions(text_columns=["other"]))
    index.run(write("a.dat", "sku,text,other\n1,a,c\n"))
    assert index.texts == {"1": "c"}
    index.run(table, options=ReadOptions(text_columns=[""]))
    assert index.texts == {"1": "a"}


def test_a_folder_keeps_its_patterns_and_a_file_in_it_its_own_options(index):
    index.run("docs", exclude=["guide"], options=ReadOptions(id_column="sku"))
    index.run(write("docs/b.csv", "key,text\n2,b\n"), options=ReadOptions(id_column="key"))
    write("docs/c.csv", "sku,text\n3,c\n")
    index.run("docs")
    assert index.texts == {"docs/a.txt": "a", "2": "b", "3": "c"}
    assert index.run("docs", exclude=[""]).added == 1


def test_a_document_that_no_source_added_is_never_replaced(index):
    index.documents["1"] = {"text": "from a program"}
    with pytest.raises(DuplicateId, match=r"'1' in a\.csv:2"):
        index.run(write("a.csv", "id,text\n1,a\n"))


def test_a_file_never_replaces_what_an_earlier_pipe_sent(index, pipe):
    pipe("id,text\n1,a\n")
    index.run("-")
    with pytest.raises(DuplicateId, match="<stdin>"):
        index.run(write("a.csv", "id,text\n1,z\n"))


@pytest.mark.parametrize("first", [[], ["a.csv"]])
@pytest.mark.parametrize("second", [["a.csv", "b.csv"], ["b.csv", "a.csv"]])
def test_one_id_in_two_places_stops_the_run(index, first, second):
    write("a.csv", "id,text\n1,a\n")
    write("b.csv", "id,text\n2,b\n1,c\n")
    index.run(*first)
    with pytest.raises(DuplicateId, match=r"(?=.*a\.csv:2)(?=.*b\.csv:3)"):
        index.run(*second, skip_bad=True)


def test_two_folders_of_one_name_neither_delete_nor_replace_each_other(index):
    index.run("docs")
    index.run(write("other/docs/c.txt", "c").parent)
    assert index.texts == DOCS | {"docs/c.txt": "c"}
    with pytest.raises(DuplicateId, match=r"both docs.a\.txt and other.docs.a\.txt.*--forget"):
        index.run(write("other/docs/a.txt", "z").parent)


@pytest.mark.parametrize("part", ["docs/a.txt", "docs/guide"])
def test_a_file_is_one_document_however_it_is_reached(index, part):
    for runs in ([[part, "docs"]], [[part], ["docs"]], [["docs"], [part]]):
        index = Index()
        for sources in runs:
            index.run(*sources)
        assert index.texts == DOCS


def test_a_second_pipe_adds_to_the_first(index, pipe):
    pipe('{"id": 1, "text": "a"}\n{"id": 2, "text": "b"}')
    index.run("-", "-")
    pipe("id,text\n2,c\n3,d\n")
    index.run("-")
    assert index.texts == {"1": "a", "2": "c", "3": "d"}
    pipe("")
    with pytest.raises(DuplicateId, match="<stdin>"):
        index.run(write("a.csv", "id,text\n1,z\n"), "-")
    assert index.run(forget=["-"]).deleted == ["1", "2", "3"]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_sources_follow_a_project_that_moves_with_its_index(index, move):
    index.path = "old/site.index"
    index.run(write("old/a.txt", "a"), write("old/b.txt", "b"), "docs")
    Path("deep").mkdir()
    move("old", "deep/new")
    index.path = "deep/new/site.index"
    assert index.run("deep/new/a.txt").unchanged == 1
    assert index.run("deep/new/b.txt", "docs").unchanged == 3


@pytest.mark.parametrize("broken", ["id,text\n1,a\n2,b,c\n", "id,tex"])
def test_a_skipped_record_keeps_its_old_document_until_it_is_mended(index, broken):
    index.run(write("a.csv", "id,text\n1,a\n2,b\n"))
    write("a.csv", broken)
    for _ in range(2):
        outcome = index.run("a.csv", skip_bad=True)
        assert (len(outcome.skipped), outcome.deleted) == (1, [])
        assert outcome.kept > 0
    with pytest.raises(BadRecord):
        index.run("a.csv")
    assert index.run(write("a.csv", "id,text\n1,a\n")).deleted == ["2"]


def test_a_row_that_was_always_bad_holds_up_no_deletion(index):
    index.run(write("a.csv", "id,text\n1,a\n2,b\nTotal\n"), skip_bad=True)
    assert index.run(write("a.csv", "id,text\n1,a\nTotal\n"), skip_bad=True).deleted == ["2"]


rows = st.dictionaries(st.sampled_from("1234"), st.tuples(*[st.sampled_from("abc")] * 2))


@given(st.lists(rows, min_size=2, max_size=4))
def test_ids_may_move_between_files_and_the_index_always_equals_the_folder(states):
    index = Index()
    with tempfile.TemporaryDirectory() as folder:
        for state in states:
            for name in "abc":
                lines = [f"{id},{text}\n" for id, (file, text) in state.items() if file == name]
                path = write(Path(folder, f"{name}.csv"), "id,text\n" + "".join(lines))
                if not lines:
                    path.unlink()
            index.run(folder)
            assert index.texts == {id: text for id, (_, text) in state.items()}
