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
        ('<head><script src="a.js"/><style/><title/></head><p>a<textarea/><iframe /></p>b', "a\nb"),
        ("<script>$('<script/>'); code</script><pre><![CDATA[a<b]]></pre>", "a<b"),
        ("<p>a</p><aside><article>a much longer teaser</article></aside>", "a"),
        ("<p>a</p><div class=sidebar><article>a much longer teaser</article></div>", "a"),
        ("<div>The page's text</div><article>Teaser</article>", "The page's text\nTeaser"),
        ("<div>Home</div><article>The page's text</article>", "The page's text"),
        ("<div>Home, shop and more</div><article><h1>T</h1>a</article>", "a"),
        ("<h2><button>A refund?</button></h2><p>Yes<button>Copy</button>", "A refund?\nYes"),
        ("<dl><dt>1. <span><button>Why?</button></span></dl>", "1. Why?"),
        ("<button><h3>Why?</h3></button><h2>Use<button>Copy link</button></h2>", "Why?\nUse"),
        ("<button aria-controls=a>Why?</button><div id=a role=region hidden>So</div>", "Why?\nSo"),
        ("<head><noscript><img></noscript><title>T</title></head><p>a", "a"),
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
        ("<head><noscript><img></noscript><title>Setup</title></head>", "Setup"),
        ("---\ntitle: Setup\n---\n<h1>Other</h1>", "Setup"),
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


@pytest.mark.parametrize(
    "tag",
    "Object button template script style title textarea select svg iframe plaintext xmp noscript "
    "Option Input T".split(),
)
def test_a_tag_that_markdown_only_mentions_is_text(tag):
    [page] = documents("a.md", f"Use Vec<{tag}> here.\n\n## Next\n\n<{tag}> too.\n\nThe end.")
    assert page["text"].split() == f"Use Vec<{tag}> here. Next <{tag}> too. The end.".split()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("a <Button /> b\n\n<Video src='x' />\n\n<Script/>\n\nc", "a b c"),
        ("<Dialog>\n\na\n\n</Dialog>\n\n<Button>b</Button> <button>c</button>", "a b c"),
        ("<div>\n<Select on={() => 1} />\na</div>\n\nb", "1} /> a b"),
        ("a <iframe src='x'> b<br>c <kbd>d</kbd>", "a b c d"),
        ("<script>\nif (a<b) c>d\n</script>\n\n<!-- <p>e -->\n\n<p hidden>f</p>\n\ng", "g"),
        ("`<button>` and\n\n    <script/>", "<button> and <script/>"),
    ],
)
def test_markup_in_markdown_hides_only_what_it_is_meant_to(source, words):
    assert documents("a.mdx", source)[0]["text"].split() == words.split()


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


@pytest.mark.parametrize(
    "prose", ["Just words\n", "\n*Just* words\n\n", "**Just words**\n", "\n## Just words\n"]
)
def test_prose_between_rules_is_not_front_matter(prose):
    assert documents("a.md", f"---\n{prose}---\nBody")[0]["text"] == "Just words\nBody"


def test_a_heading_and_a_note_between_rules_are_not_faulty_front_matter():
    [page] = documents("a.md", "---\n\n# Title\n\nNote: a\nb\n\n---\nBody")
    assert (page["title"], page["text"]) == ("Title", "Note: a b\nBody")


def test_bad_front_matter_is_refused_with_its_line():
    with pytest.raises(BadRecord, match=r"^a\.md:3: .*YAML"):
        documents("a.md", "---\nn: 1\ntitle: a: b\n---\n")


@pytest.mark.parametrize(
    ("label", "encoding", "text"),
    [
        ("Shift_JIS", "cp932", "①図書館"),
        ("ISO-8859-15", "iso8859-15", "5 € pour un œuf"),
        ("windows-1250", "cp1250", "Łódź"),
        ("iso-8859-1", "cp1252", "“café”"),
        ("gb2312", "gbk", "朱镕基"),
        ("koi8-u", "koi8-u", "Київ"),
        # Pages are often saved again with their old declaration.
        ("iso-8859-1", "utf-8", "café"),
        ("utf-8", "utf-16", "Łódź"),
    ],
)
@pytest.mark.parametrize("css", [0, 6_000, 1_500_000])
@pytest.mark.parametrize(
    "declaration",
    ["<meta charset=%s>", '<meta http-equiv="Content-Type" content="text/html; charset=%s">'],
)
def test_a_page_is_read_in_the_encoding_that_it_declares(label, encoding, text, css, declaration):
    markup = f"{declaration % label}<style>{' ' * css}</style><p>{text}</p>"
    assert documents("a.html", markup.encode(encoding))[0]["text"] == text


def test_utf8_with_a_stray_byte_is_refused_by_its_line():
    text = "Die Häuser am See sind schön und groß.\n".encode() * 3 + b"Caf\xe9\n"
    with pytest.raises(BadRecord, match=r"a\.txt:4: this is not utf-8"):
        documents("a.txt", text, language="de")
