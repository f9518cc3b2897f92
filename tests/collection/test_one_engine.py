"""Cases in which a collection could leak, or disagree with its own searcher."""

import pytest
from whoosh import query

from whoosh_tfidf import FormatError


def ids(page):
    return sorted(hit.id for hit in page)


@pytest.mark.parametrize("category", [[], (), set(), iter([]), "", [""], [None]])
def test_no_categories_match_nothing(make, category):
    site = make({"text": "plan", "category": "team"}, "plan")
    page = site.search("plan plam", category=category)
    assert (len(page), page.total, page.facets, page.suggestion) == (0, 0, {}, None)
    assert site.explain("plan", "0", category=[]).value == 0
    assert site.search("plan", category=None).total == 2


@pytest.mark.parametrize("slop", [1, 2])
def test_no_phrase_runs_from_the_text_into_the_title(make, slop):
    site = make(
        {"text": "I like red", "title": "wine list"}, "red wine", {"text": "", "title": "red wine"}
    )
    with site.searcher() as searcher:
        found = searcher.search(query.Phrase("text", ["red", "wine"], slop))
        assert sorted(hit["id"] for hit in found) == ids(site.search('"red wine"')) == ["1", "2"]


@pytest.mark.parametrize(
    "page",
    [
        "Unpack it with tar -xzf file.tgz",
        "-xzf unpacks a tar file",
        "Für tar gilt: (-xzf) entpackt",
        "tar " * 20_000 + "takes `-xzf`.",
        {"title": "tar -xzf explained", "text": "Archives."},
    ],
    ids=range(5),
)
def test_an_option_that_a_document_has_as_written_is_searched_for(make, page):
    site = make("tar makes archives", "zip and gzip")
    site.add([{"id": "2"} | (page if isinstance(page, dict) else {"text": page})])
    assert [hit.id for hit in site.search("tar -xzf")] == ["2", "0"]
    assert ids(site.search('tar -"xzf"')) == ["0"]


@pytest.mark.parametrize(
    "text", ["tar xzf", "tar anti-xzf", "tar --xzf", "tar é-xzf", "tar -xzfv xzf"]
)
def test_a_minus_excludes_any_other_word(make, text):
    assert ids(make("tar makes archives", text).search("tar -xzf")) == ["0"]


def test_a_minus_excludes_again_once_the_option_is_deleted(make):
    site = make("tar makes archives", "tar -xzf", "tar xzf", *["filler"] * 5)
    assert ids(site.search("tar -xzf")) == ["0", "1", "2"]
    site.delete("1")
    assert ids(site.search("tar -xzf")) == ["0"]


def test_the_exact_sequence_comes_first_where_scores_tie(make):
    site = make("path x os " + "z " * 6, "os.path " + "z " * 9, "other")
    assert [hit.id for hit in site.search("os.path", ranking="max+markov")] == ["1", "0"]


def test_a_target_too_damaged_to_replace_is_left_alone_and_the_cure_is_named(make):
    backup, live = make("kept"), make("lost")
    (table,) = live.path.glob("*.toc")
    table.write_bytes(damaged := b"x" + table.read_bytes()[1:])
    with pytest.raises(FormatError, match="Move it aside"):
        backup.copy(live.path, replace=True)
    assert table.read_bytes() == damaged
