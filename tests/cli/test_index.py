import errno
import io
import sys
from pathlib import Path

import pytest

from tests.cli.conftest import PAGES
from tests.sources.files import link, write
from whoosh_tfidf import Collection
from whoosh_tfidf.cli.commands import index
from whoosh_tfidf.writing import writer


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_second_run_reads_only_what_changed_and_says_so(cli, site):
    write("docs/food/bread.md", "# Bread\n\nSourdough.")
    write("docs/new.txt", "new")
    Path("docs/food/pizza.md").unlink()
    assert cli.out("index", site, "docs") == (
        "1 added, 1 updated, 1 removed, 2 unchanged. site has 4 documents.\n"
    )
    assert cli.ids("search", site, "sourdough cheese") == ["docs/food/bread.md"]
    assert cli.json("index", site, "docs")["files_read"] == 0
    assert cli.json("index", site, "--forget", "docs")["documents"] == 0


def test_a_run_restores_what_a_program_deleted_even_if_that_was_everything(cli, site):
    for ids in (["docs/food/bread.md"], list(PAGES)):
        with Collection.open(site) as collection:
            collection.delete(ids)
        report = cli.json("index", site, "docs")
        assert (report["added"], report["documents"]) == (len(ids), 4)


def test_an_emptied_folder_fails_the_run_and_keeps_its_documents(cli, site):
    for name in PAGES:
        Path(name).unlink()
    assert "--forget" in cli.error("index", site, "docs")
    assert cli.json("info", site)["documents"] == 4


def test_every_run_says_what_it_left_out_and_why(cli):
    write("docs/plan.md", "---\ndraft: true\n---\nThe plan.")
    link("docs/key.txt", write("key.txt", "key").absolute())
    for _ in range(2):
        lines = cli.out("index", "ix", "docs").replace("\\", "/").splitlines()
        assert lines[1:] == [
            "Left out 1 linked from outside the source, which needs --follow-links: docs/key.txt.",
            "Left out 1 marked as a draft: docs/plan.md.",
        ]
    report = cli.json("index", "ix", "docs", "--follow-links")
    assert (report["added"], list(report["left_out"])) == (1, ["draft"])
    assert cli.json("index", "ix", "docs")["removed"] == 0
    assert cli.json("index", "ix", "docs", "--no-follow-links")["removed"] == 1


def test_a_page_that_is_not_for_the_index_can_still_be_compared_with_it(cli, site):
    page = write("a.html", "---\ndraft: true\n---\n<meta name=robots content=noindex>Add cheese.")
    assert "docs/food/pizza.md" in cli.out("similar", site, "--file", page)


def test_the_language_and_a_sources_options_outlast_the_run(cli):
    table = write("a.csv", "Nr;Inhalt\n7;Häuser am See\n".encode("cp1252"))
    cli.out("index", "ix", table, "--language", "de", "--id-column=nr", "--text-column", "inhalt")
    cli.out("index", "ix", write("a.csv", "Nr;Inhalt\n7;Häuser im Wald\n"))
    assert cli.ids("search", "ix", "Haus") == ["7"]
    assert "a.csv (1 document) --id-column 'nr' --text-column 'inhalt'" in cli.out("info", "ix")
    assert "'de'" in cli.error("index", "ix", table, "--language", "pl")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["docs", "bad.csv"], "bad.csv:3: "),
        (["docs", "gone"], "gone does not exist"),
        (["docs", "--exclude", "*.md"], "nothing to read"),
        (["docs", "--language", "klingon"], "Unknown language"),
        (["docs", "--encoding", "klingon"], "No encoding"),
        (["--forget", "docs"], "not a source"),
    ],
)
def test_a_failed_first_run_leaves_nothing_behind(cli, arguments, message):
    write("bad.csv", "id,text\n1,a\n2,b,c\n")
    Path("empty").mkdir()
    for folder in ("new/site", "empty"):
        assert message in cli.error("index", folder, *arguments)
    assert not Path("new").exists()
    assert contents("empty") == {}


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [(KeyboardInterrupt(), 130, "Interrupted"), (OSError(errno.ENOSPC, "Full"), 1, "Free some")],
)
def test_an_interrupted_commit_changes_nothing(cli, site, monkeypatch, fault, status, message):
    def fail(*_):
        raise fault

    write("docs/new.txt", "zebra")
    with monkeypatch.context() as patch:
        patch.setattr(writer.Transaction, "commit", fail)
        for folder in (site, "new"):
            assert message in cli.error("index", folder, "docs", status=status)
    assert not Path("new").exists()
    assert cli.ids("search", site, "zebra") == []
    assert cli.json("index", site, "docs")["added"] == 1


def test_a_bad_record_stops_the_run_or_is_listed_and_its_document_kept(cli):
    cli.out("index", "ix", write("a.csv", "id,text\n1,one\n2,two\n"))
    write("a.csv", "id,text\n1,uno\n2,b,c\n")
    before = contents("ix")
    assert "--skip-bad" in cli.error("index", "ix", "a.csv")
    assert contents("ix") == before
    status, out, err = cli("index", "ix", "a.csv", "--skip-bad")
    assert (status, err[:17]) == (0, "Skipped a.csv:3: ")
    assert "1 skipped" in out
    assert "Kept 1 old document " in out
    assert sorted(cli.ids("search", "ix", "uno two")) == ["1", "2"]


def test_a_folder_with_other_files_is_never_written_to(cli):
    before = contents("docs/food")
    assert "nor an empty folder" in cli.error("index", "docs/food", "docs/code")
    assert contents("docs/food") == before


def test_a_file_replaces_no_document_from_a_program_or_a_pipe(cli, monkeypatch):
    with Collection.create("ix") as collection:
        collection.add([{"id": "1", "text": "program"}])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'{"id": 2, "text": "pipe"}')))
    cli.out("index", "ix", "-")
    assert "a program added" in cli.error("index", "ix", write("a.csv", "id,text\n1,file\n"))
    assert "<stdin>" in cli.error("index", "ix", write("a.csv", "id,text\n2,file\n"))
    assert sorted(cli.ids("search", "ix", "program pipe")) == ["1", "2"]


def test_a_held_lock_stops_writing_and_not_reading(cli, site, monkeypatch):
    monkeypatch.setattr(index, "_PATIENCE", 0.01)
    with Collection.open(site) as collection, collection.batch():
        assert "Another program is writing" in cli.error("index", site, "docs")
        assert cli.json("info", site)["documents"] == 4


def test_info_lists_the_sources_while_another_writer_holds_the_lock(cli, site):
    with Collection.open(site) as collection, collection.batch():
        assert [source["path"] for source in cli.json("info", site)["sources"]] == ["docs"]


@pytest.mark.parametrize("manifest", [{"last_row": 3}, [3]])
def test_a_programs_own_manifest_is_no_fault_and_is_never_replaced(cli, manifest):
    with Collection.create("own") as collection:
        with collection.batch() as batch:
            batch.manifest = manifest
        assert cli.json("info", "own")["sources"] == []
        assert "its own manifest" in cli.error("index", "own", "docs")
        assert collection.manifest() == manifest
