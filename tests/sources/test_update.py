import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.files import DOCS, Index, link, write
from whoosh_tfidf.sources import BadRecord, DuplicateId, ReadOptions, SourceError, listing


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


def test_a_source_whose_files_have_all_vanished_is_refused_until_it_is_forgotten(index):
    index.run("docs")
    Path("docs/guide/b.txt").unlink()
    with pytest.raises(SourceError, match=r"guide had documents and now has none.*index docs"):
        index.run("docs/guide")
    Path("docs/a.txt").unlink()
    write("docs/.mount", "")
    write("docs/lost+found/a.txt", "x")
    with pytest.raises(SourceError, match=r"docs had documents and now has none.*--forget"):
        index.run("docs", exclude=["lost*"], skip_bad=True)
    assert index.run(forget=["docs"]).deleted == list(DOCS)


def test_a_link_that_had_documents_and_now_dangles_is_refused(index):
    write("share/c.txt", "c")
    link("docs/more", "../share")
    index.run("docs", follow_links=True)
    shutil.rmtree("share")
    with pytest.raises(SourceError, match="more had documents and is now a link to nothing"):
        index.run("docs")
    Path("docs/more").unlink()
    assert index.run("docs").deleted == ["docs/more/c.txt"]


@pytest.mark.parametrize("in_folder", [False, True])
@pytest.mark.parametrize(
    ("name", "full", "empty"),
    [
        ("a.csv", "id,text\n1,a", "id,text\n,\n"),
        ("a.json", '[{"id": 1, "text": "a"}]', "[]"),
        ("a.jsonl", '{"id": 1, "text": "a"}', "[]"),
    ],
)
def test_an_export_that_has_lost_all_its_rows_deletes_nothing(index, name, full, empty, in_folder):
    path = write(f"docs/{name}", empty)
    source = "docs" if in_folder else path
    index.run(source)
    write(path, full)
    index.run(source)
    write(path, empty)
    for _ in range(2):
        with pytest.raises(BadRecord, match="had documents and now has none"):
            index.run(source)
        outcome = index.run(source, skip_bad=True)
        assert (outcome.deleted, outcome.kept, len(outcome.skipped)) == ([], 1, 1)


def test_a_file_may_be_emptied_by_moving_its_rows_to_another(index):
    index.run(write("a.csv", "id,text\n1,a"))
    index.run(write("a.csv", "id,text"), write("b.csv", "id,text\n1,b"))
    assert index.texts == {"1": "b"}


def test_a_document_that_a_program_deleted_comes_back_from_its_file(index):
    index.run("docs")
    del index.documents["docs/a.txt"]
    outcome = index.run("docs")
    assert (outcome.added, outcome.updated, outcome.unchanged, outcome.files_read) == (1, 0, 1, 1)
    assert index.texts == DOCS


@pytest.mark.parametrize("pattern", ["private", "docs/private", "./docs/private", "{}/private"])
def test_a_renamed_folder_is_the_same_source_with_the_same_settings(index, pattern):
    write("docs/private/c.txt", "c")
    index.run("docs", exclude=[pattern.format(Path("docs").absolute())])
    Path("docs").rename("manual")
    write("manual/a.txt", "edited")
    index.run("manual")
    assert index.texts == {"manual/a.txt": "edited", "manual/guide/b.txt": "b"}


def test_a_renamed_table_and_a_folder_renamed_within_a_new_source_leave_no_copies(index):
    index.run(write("a.csv", "sku,text\n1,c"), "docs/guide", options=ReadOptions(id_column="sku"))
    Path("docs/guide").rename("docs/manual")
    index.run(Path("a.csv").rename("b.csv"), "docs")
    assert index.texts == {"1": "c", "docs/a.txt": "a", "docs/manual/b.txt": "b"}


def test_neither_a_copy_nor_a_folder_with_other_texts_is_taken_for_a_renamed_one(index):
    index.run("docs")
    index.run(shutil.copytree("docs", "copy"))
    shutil.rmtree("docs")
    index.run(write("other/a.txt", "z").parent)
    assert len(index.texts) == 5


def test_the_work_of_a_second_run_grows_in_step_with_the_named_folders(monkeypatch):
    def comparisons(count):
        index, calls = Index(), []
        folders = [write(f"{count}/{n}/a.txt", "a").parent for n in range(count)]
        index.run(*folders)
        with monkeypatch.context() as patch:
            for name in ("__eq__", "__hash__", "is_relative_to"):
                method = getattr(Path, name)
                patch.setattr(Path, name, lambda *given, f=method: calls.append(1) or f(*given))
            assert index.run(*folders).unchanged == count
        return len(calls)

    assert comparisons(100) < 11 * comparisons(10)


rows = st.dictionaries(
    st.sampled_from("1234"), st.tuples(*[st.sampled_from("abc")] * 2), min_size=1
)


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
