import json
from pathlib import Path

import pytest

from tests.sources.files import DOCS, Index, documents, link, write
from whoosh_tfidf.sources import BadRecord, Cause


@pytest.mark.parametrize("name", ["docs/c.md", "docs/c.html"])
@pytest.mark.parametrize(
    ("top", "cause"),
    [
        *(
            (f"---\n{lines}\n---\n", Cause.DRAFT)
            for lines in (
                "draft: true",
                'draft: "true"',
                "Draft: Yes",
                "draft: 1",
                "published: false",
                "PUBLISHED: 'no'",
                "\n# Not yet\n\ndraft: true",
            )
        ),
        ("+++\n\n# Not yet\ndraft = true\n+++\n", Cause.DRAFT),
        ('{\n"draft": true\n}\n', Cause.DRAFT),
        ("---\nrobots: [noindex, follow]\n---\n", Cause.NOINDEX),
        ("---\nnoindex: true\n---\n", Cause.NOINDEX),
        ('<meta name="robots" content="noindex">\n\n', Cause.NOINDEX),
        ('<img><META CONTENT="NOFOLLOW,NOINDEX" NAME="ROBOTS">\n\n', Cause.NOINDEX),
        ("<meta name=robots content=none>\n\n", Cause.NOINDEX),
    ],
)
def test_a_page_that_becomes_private_goes_and_every_run_says_why(index, name, top, cause):
    index.run(write(name, "The plan.").parent)
    write(name, f"{top}The plan.")
    for _ in range(2):
        assert index.run("docs").left_out == {cause: [str(Path(name))]}
        assert index.texts == DOCS


@pytest.mark.parametrize(
    "top",
    [
        "---\ndraft: false\npublished: 2024-01-02\nnoindex:\nrobots:\n---\n",
        "---\ndraft: 'false'\nold:\n  draft: true\n---\n",
        '<meta name="robots" content="nofollow, max-image-preview:none">\n\n',
        "`<meta name=robots content=noindex>`\n",
    ],
)
def test_a_public_page_stays(top):
    assert len(documents("a.md", f"{top}The plan.")) == 1


@pytest.mark.parametrize("lines", ["draft:true", "\n*a\ndraft: true", "title: a: b\ndraft: true"])
def test_faulty_front_matter_publishes_no_draft(lines):
    with pytest.raises(BadRecord, match="front matter"):
        documents("a.md", f"---\n{lines}\n---\nThe plan.")


def test_a_source_may_lose_all_its_documents_to_privacy(index):
    index.run(write("a.md", "a"), "docs")
    index.run(write("a.md", "---\ndraft: true\n---\na"), "docs", exclude=["*.txt"])
    assert index.texts == {}


@pytest.mark.parametrize("name", ["_drafts", "_Drafts"])
def test_a_folder_of_drafts_is_left_out(index, name):
    write(f"docs/{name}/c.md", "c")
    assert index.run("docs").left_out == {Cause.DRAFT: [str(Path("docs", name))]}
    assert index.texts == DOCS


@pytest.mark.parametrize("name", ["c.txt", "c.rst"])
def test_plain_text_can_be_a_draft_too(index, name):
    write(f"docs/{name}", "---\ndraft: true\n---\nThe plan.")
    assert index.run("docs").left_out == {Cause.DRAFT: [str(Path("docs", name))]}
    assert index.texts == DOCS


def test_links_are_followed_out_only_when_asked_and_never_to_what_is_private(index):
    private = ["docs/.env", "docs/.git/a.txt", "docs/old/a.txt", "docs/_drafts/a.txt", ".ssh/key"]
    for number, target in enumerate(private):
        link(f"docs/{number}.txt", write(target, "secret").absolute())
    link("docs/git", ".git")
    link("docs/more", write("share/c.txt", "c").parent.absolute())
    link("docs/d.txt", write("d.txt", "d").absolute())
    link("share/key.txt", "../.ssh/key")
    outcome = index.run("docs", exclude=["old"])
    assert index.texts == DOCS
    assert len(outcome.left_out[Cause.OUTWARD_LINK]) == 3
    assert len(outcome.left_out[Cause.PRIVATE_LINK]) == 5
    index.run("docs", follow_links=True)
    assert index.texts == DOCS | {"docs/more/c.txt": "c", "docs/d.txt": "d"}


def test_a_link_out_that_is_named_is_a_source_of_its_own(index):
    link("docs/more", write("share/c.txt", "c").parent.absolute())
    index.run("docs", "docs/more")
    index.run("docs")
    assert index.texts == DOCS | {"more/c.txt": "c"}


@pytest.mark.parametrize(
    "pattern",
    "private private/ private/* **/private ./private /private site/private ./site/private/ "
    "out/site/private ./out//site/priv* docs/../out/site/private {here}/out/site/private "
    "{here}/alias/private".split(),
)
@pytest.mark.parametrize("source", ["out/site", "alias"])
def test_each_spelling_of_a_path_excludes_it_for_good(index, pattern, source, monkeypatch):
    write("out/site/private/a.txt", "secret")
    write("out/site/b.txt", "b")
    link("alias", "out/site")
    index.path = Path("site.index").absolute()
    source = Path(source).absolute()
    index.run(source, exclude=[pattern.format(here=Path.cwd())])
    monkeypatch.chdir("docs")
    index.run(source)
    assert list(index.texts.values()) == ["b"]


def test_a_pattern_that_starts_at_the_source_matches_only_there(index):
    write("docs/b.txt", "x")
    write("docs/[old]/c.txt", "x")
    index.run("docs", exclude=["./b.txt", "/b.txt", "[old]"])
    assert index.texts == DOCS


def test_patterns_add_up_until_they_are_cleared(index):
    write("docs/private/c.txt", "c")
    write("docs/old/d.txt", "d")
    index.run("docs", exclude=["private"])
    index.run("docs", exclude=["old"])
    assert index.texts == DOCS
    index.run("docs", exclude=["", "private"])
    assert index.texts == DOCS | {"docs/old/d.txt": "d"}


@pytest.mark.parametrize("pattern", ["a.txt", "./a.txt", "guide/a.txt", "docs/guide/a.txt"])
@pytest.mark.parametrize("first", [[], ["docs"]])
def test_a_pattern_given_with_a_subfolder_goes_on_holding_there(index, pattern, first):
    index.run(*first)
    index.run(write("docs/guide/a.txt", "secret").parent, exclude=[pattern])
    index.run("docs")
    assert index.texts == DOCS


@pytest.mark.parametrize("first", [[], ["docs"]])
def test_a_pattern_excludes_what_the_shell_has_named(index, first):
    write("docs/private/c.txt", "secret")
    write("docs/secret.txt", "secret")
    index.run(*first)
    index.run(*Path("docs").iterdir(), exclude=["docs/private", "secret*"])
    assert sorted(index.texts.values()) == ["a", "b"]
    index.run("docs")
    assert index.texts == DOCS


def test_what_the_first_release_leaked_or_misread_is_put_right_by_the_next_run():
    recorded = json.loads((Path(__file__).parent / "first-release.json").read_text())
    for name, text in recorded["files"].items():
        write(name, text)
    link("site/key.txt", "../key.txt")
    index = Index()
    here = json.dumps(Path.cwd().as_posix())[1:-1]
    index.manifest = json.loads(json.dumps(recorded["manifest"]).replace("/project", here))
    index.documents = {id: {"text": text} for id, text in recorded["texts"].items()}
    assert list(index.texts.values()).count("secret") == 6
    index.run("site")
    assert index.texts == {"site/types.md": "A Vec<Object> grows.", "7": "row"}
    assert index.run("site").files_read == 0
