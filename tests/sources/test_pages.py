import json

import pytest

from tests.sources.files import documents
from whoosh_tfidf.sources import BadRecord


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>one</p><p>two<br>three</p>four", "one\ntwo\nthree\nfour"),
        ("<table><tr><td>a</td><td>b</td></table><ul><li>c<li>d</ul>", "a\nb\nc\nd"),
        ("<p>un<b>believ</b>able &amp;\n  true</p>", "unbelievable & true"),
        ("<script>x</script><style>y</style><nav>z</nav><!-- w -->kept<p hidden>v", "kept"),
        ("<header>site</header><div class=sidebar>ads</div><p>kept<footer>legal</footer>", "kept"),
        ("<p>out</p><main><header>in</header><aside>note</aside></main>", "in\nnote"),
        ("<body class=sidebar><article>a</article><article>b</article>", "a\nb"),
        ("<h2>Use<a href='#use'>¶</a></h2><p>C#</p>", "Use\nC#"),
        ("<frameset></frameset>", ""),
    ],
)
def test_html_gives_its_main_text(markup, text):
    assert documents("a.html", markup)[0]["text"] == text


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Setup — Site</title><h1>Setup</h1>", "Setup"),
        ("<title>Setup on Linux</title><h1>Setup</h1>", "Setup on Linux"),
        ("<h1>Setup</h1>", "Setup"),
        ("<svg><title>icon</title></svg>", "a"),
    ],
)
def test_a_title_comes_from_the_page_or_else_its_name(markup, title):
    assert documents("a.html", markup)[0]["title"] == title


def test_markdown_loses_its_marks_and_its_first_heading_is_the_title():
    source = "# Set *up*\n\nRun [it](http://x.example) `now`.\n\n|a|b|\n|-|-|\n|c|d|\n"
    assert documents("a b.md", source) == [
        {"id": "a b.md", "url": "a%20b.md", "title": "Set up", "text": "Run it now.\na\nb\nc\nd"}
    ]


def test_front_matter_is_plain_json_and_its_labels_stay_as_typed():
    front = "Title: No\ncategories: [3.10, b]\nid: x\ndate: 2024-02-30\nn: 3\nbig: .inf\n1: [true]"
    [document] = documents("a.md", f"---\n{front}\n---\nBody")
    assert json.loads(json.dumps(document, allow_nan=False)) == {
        "id": "a.md",
        "url": "a.md",
        "title": "No",
        "text": "Body",
        "category": ["3.10", "b"],
        "original_id": "x",
        "date": "2024-02-30",
        "n": 3,
        "big": None,
        "1": [True],
    }


def test_front_matter_may_be_toml():
    [document] = documents("a.md", '+++\ntitle = "T"\ndate = 2024-01-02\n+++\nBody')
    assert (document["title"], document["date"], document["text"]) == ("T", "2024-01-02", "Body")


@pytest.mark.parametrize("prose", ["Just words\n", "\n*Just* words\n\n"])
def test_prose_between_rules_is_not_front_matter(prose):
    assert documents("a.md", f"---\n{prose}---\nBody")[0]["text"] == "Just words\nBody"


def test_bad_front_matter_is_refused_with_its_line():
    with pytest.raises(BadRecord, match=r"^a\.md:3: .*YAML"):
        documents("a.md", "---\nn: 1\ntitle: a: b\n---\n")


@pytest.mark.parametrize(
    ("line", "count"), [("draft: true", 0), ("published: false", 0), ("draft: false", 1)]
)
def test_an_unpublished_page_is_left_out(line, count):
    assert len(documents("post.md", f"---\n{line}\n---\nThe plan.")) == count


def test_utf8_with_a_stray_byte_is_refused_by_its_line():
    text = "Die Häuser am See sind schön und groß.\n".encode() * 3 + b"Caf\xe9\n"
    with pytest.raises(BadRecord, match=r"a\.txt:4: this is not utf-8"):
        documents("a.txt", text, language="de")
