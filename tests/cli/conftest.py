import json
from typing import NamedTuple

import pytest

from tests.sources.files import write
from whoosh_tfidf.cli import run

PAGES = {
    "docs/code/parse.md": "# Parsing\n\nConvert a string to int with the standard library.",
    "docs/code/format.md": "# Formatting\n\nConvert an int to string, padded with zeros.",
    "docs/food/bread.md": "# Bread\n\nKnead the dough and bake it in a hot oven.",
    "docs/food/pizza.md": "# Pizza\n\nStretch the dough, add cheese, and bake it.",
}


class Finished(NamedTuple):
    status: int
    out: str
    err: str


class Command:
    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments):
        return Finished(run([*map(str, arguments)]), *self.capsys.readouterr())

    def out(self, *arguments):
        status, out, err = self(*arguments)
        assert (status, err) == (0, "")
        return out

    def json(self, *arguments):
        return json.loads(self.out(*arguments, "--json"))

    def ids(self, *arguments):
        return [hit["id"] for hit in self.json(*arguments)["hits"]]

    def error(self, *arguments, status=1):
        finished = self(*arguments)
        assert (finished.status, finished.out) == (status, "")
        return finished.err


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in PAGES.items():
        write(name, text)
    return Command(capsys)


@pytest.fixture
def site(cli):
    cli.out("index", "site", "docs")
    return "site"
