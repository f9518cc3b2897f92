import gzip

import pytest

from tests.sources.files import documents
from whoosh_tfidf.sources import BadRecord, limits

ALIASES = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
PAST_A_LIMIT = {
    "aliases.md": (f"---\na0: &a0 x\n{ALIASES}---\n", "aliases"),
    "merges.md": (f"---\na0: &a0 {{x: 1}}\n{MERGES}---\n", "aliases"),
    "circle.md": ("---\na: &a [*a]\n---\n", "nested"),
    "long.md": (f"---\na: {'x' * 100_000}\n---\n", "limit"),
    "deep.json": ("[" * 100_000, "nested"),
    "deep.jsonl": (f'{{"text": "", "a": {"[" * 101}{"]" * 101}}}', "nested"),
    "deep.html": ("<div></i>" * 30_000, "nested"),
    "deep.md": ("<div>" * 30_000, "nested"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name):
    content, message = PAST_A_LIMIT[name]
    with pytest.raises(BadRecord, match=f": .*{message}"):
        documents(name, content)


def test_elements_that_close_themselves_are_not_nested():
    assert documents("a.html", "<div/>" * 30_000 + "end")[0]["text"] == "end"


def test_a_long_page_with_careless_tags_is_not_taken_for_a_deep_one():
    [page] = documents("a.html", "<p><font>a</p><li>b<br>" * 6_000)
    assert page["text"].split() == ["a", "b"] * 6_000


@pytest.mark.parametrize("name", ["a.csv.gz", "a.jsonl.gz", "a.json.gz", "a.txt.gz"])
def test_a_gzip_bomb_is_refused(name):
    with pytest.raises(BadRecord, match="unpacks to over the limit"):
        documents(name, gzip.compress(b"\n" * 10**6) * 1000)


@pytest.mark.parametrize(
    ("name", "around"),
    [
        ("a.txt", "%s"),
        ("a.csv", 'text\n"%s"'),
        ("a.json", '[{"text": "%s"}]'),
        ("a.jsonl", '{"text": "%s"}'),
    ],
)
def test_a_document_is_refused_only_past_the_size_limit(name, around, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 100)
    assert len(documents(name, around % ("x" * 80))[0]["text"]) == 80
    with pytest.raises(BadRecord, match="limit of 100 characters"):
        documents(name, around % ("x" * 101))
