import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.files import write
from whoosh_tfidf.cli import terminal

CONTROLS = "\x1b\x07\x08\x7f\x9b\u202e\u2066"


def process(*arguments, python=(), **environment):
    return subprocess.Popen(
        [sys.executable, *python, "-m", "whoosh_tfidf", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])} | environment,
    )


def test_no_control_character_is_printed_and_json_loses_none(cli):
    name = f"a{CONTROLS}z"
    document = {"id": name, "title": name, "category": name, "text": f"one {name} two"}
    other = {"id": "b", "category": "b", "text": "one three"}
    cli.out("index", "ix", write("a.json", json.dumps([document, other])))
    commands = [
        ["search", "ix", "one"],
        ["explain", "ix", "one"],
        ["similar", "ix", "--text", "two"],
        ["keywords", "ix"],
        ["classify", "ix", "two"],
        ["info", "ix"],
        ["index", "ix", name],
        ["index", "ix", write("b.json", json.dumps([document]))],
        ["search", "ix", "one", f"--{name}"],
        [name],
    ]
    for command in commands:
        for form in ([], ["--json"]):
            _, out, err = cli(*command, *form)
            assert out + err
            assert not set(out + err) & set(CONTROLS)
    assert cli.ids("search", "ix", "two") == [name]


@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp", "L"])))
def test_safe_text_is_printable_and_keeps_its_letters(text):
    shown = terminal.safe(text)
    assert shown.isprintable()
    assert all(letter in shown for letter in text if letter.isalpha())


def test_a_terminal_gets_colour_and_lines_that_fit(cli, monkeypatch):
    text = "A cheese " + "图书馆" * 6 + " and many other words" * 2
    cli.out("index", "ix", write("a.txt", text))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;33mcheese\x1b[0m" in cli.out("search", "ix", "cheese")
    monkeypatch.setenv("NO_COLOR", "1")
    lines = cli.out("search", "ix", "cheese").split("\n")[2:-3]
    assert max(map(terminal.width, lines)) <= 30
    assert "".join("".join(lines).split()) == "".join(text.split())


@pytest.mark.parametrize("pattern", ["*.toc", "*.seg", "collection.json"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_index_gets_one_line(cli, site, pattern, share):
    [path] = Path(site).glob(pattern)
    whole = path.read_bytes()
    path.unlink()
    path.write_bytes(whole[: int(len(whole) * share)])
    for command in (["search", site, "dough"], ["info", site, "--check"], ["index", site, "docs"]):
        [line] = cli.error(*command).splitlines()
        assert "damaged" in line


def test_a_closed_pipe_is_no_error_to_report(site):
    with process("search", site, "dough") as running:
        running.stdout.close()
        assert running.stderr.read() == b""
    assert running.returncode == 141


def test_an_ascii_stdout_gets_escapes(cli):
    cli.out("index", "ix", write("a.txt", "café 😀"))
    text, data = (
        process("search", "ix", "cafe", *form, PYTHONIOENCODING="ascii").communicate()[0]
        for form in ([], ["--json"])
    )
    assert rb"caf\xe9" in text
    assert json.loads(data)["hits"][0]["snippet"] == "café 😀"


def test_search_loads_no_other_command_and_no_reader_of_files(site):
    _, imports = process("search", site, "dough", python=["-X", "importtime"]).communicate()
    assert b"whoosh_tfidf.cli.hits" in imports
    for name in ("cli.stock", "tfidf.sources", "tfidf.evaluation", "tfidf.server", "tqdm"):
        assert name.encode() not in imports
