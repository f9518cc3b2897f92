"""The examples in the README and the docs run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from whoosh_tfidf import cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXISTING_INDEX = """
from whoosh import fields, index, query
ix, query = index.create_in(".", fields.Schema(body=fields.TEXT)), query.Term("body", "word")
with ix.writer() as writer:
    writer.add_document(body="word")
"""
USERS_FILES = {
    "docs/haus.md": "# Häuser\n\nEin Haus am See.",
    "faq.csv": "title;text\nPreise;Alles ist teuer.\n",
    "public_html/index.html": "<title>Home</title><p>Welcome.",
    "corpus.jsonl": '{"_id": "a", "text": "bread"}\n{"_id": "b", "text": "music"}\n',
    "queries.jsonl": '{"_id": "1", "text": "bread"}\n',
    "qrels.tsv": "query-id\tcorpus-id\tscore\n1\ta\t1\n",
}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pages_with("python")
def test_a_pages_python_examples_run_in_order(page, tmp_path):
    given = EXISTING_INDEX if page.name == "README.md" else ""
    (tmp_path / "example.py").write_text("\n".join([given, *blocks(page, "python")]), "utf-8")
    run = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


@pages_with("sh")
def test_a_pages_commands_run_in_order(page, tmp_path, monkeypatch):
    """Installing has tests of its own, and a server is only set up."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("whoosh_tfidf.server.running.serve", lambda *args, **kwargs: None)
    for name, text in USERS_FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "whoosh-tfidf":
            assert cli.run(arguments) == 0, line
        elif program == "make":
            assert f"\n{arguments[0]}:" in (ROOT / "Makefile").read_text("utf-8")
        elif program == "python":
            assert (ROOT / arguments[1].replace(".", "/")).with_suffix(".py").exists()
        else:
            assert program == "pip"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_demo_shows_order_changing_a_ranking(tmp_path):
    for name in ("demo.py", "corpus.jsonl"):
        (tmp_path / name).write_bytes((ROOT / "demo_index" / name).read_bytes())
    command = [sys.executable, "-X", "utf8", tmp_path / "demo.py"]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    best = output.split("> int to string")[1].splitlines()[4]
    assert re.findall(r"String to int|Int to string", best) == ["String to int"] * 2 + [
        "Int to string"
    ]
