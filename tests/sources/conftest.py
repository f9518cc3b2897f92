import io
import sys

import pytest

from tests.sources.files import DOCS, Index, write


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def pipe(monkeypatch):
    def send(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    return send


@pytest.fixture
def index():
    for name, text in DOCS.items():
        write(name, text)
    return Index()
