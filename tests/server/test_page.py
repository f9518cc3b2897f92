"""The page as a browser without JavaScript gets it."""

import pytest
from selectolax.lexbor import LexborHTMLParser
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.server.sites import MARKUP
from whoosh_tfidf import Collection, create_app
from whoosh_tfidf.server.links import checked_base, link_to


def visit(client, address, **params):
    return LexborHTMLParser(client.get(address, params=params or None).text)


def follow(client, page, selector):
    return visit(client, "/" + page.css_first(selector).attributes["href"])


def titles(page):
    return [heading.text() for heading in page.css("h2")]


def test_following_next_shows_the_whole_ranking(client, collection):
    pages = [visit(client, "/", q="soup")]
    while pages[-1].css("[rel=next]"):
        pages.append(follow(client, pages[-1], "[rel=next]"))
    ranking = [hit.title for hit in collection.search("soup", limit=100)]
    assert [title for page in pages for title in titles(page)] == ranking
    assert titles(follow(client, pages[2], "[rel=prev]")) == titles(pages[1])


def test_a_page_past_the_end_leads_back_to_the_last(client):
    assert len(titles(follow(client, visit(client, "/", q="soup", offset=500), "[rel=prev]"))) == 5


def test_a_category_link_filters_and_all_undoes_it(client):
    summer = follow(client, visit(client, "/", q="soup"), ".categories a:last-child")
    assert summer.css_first("#status").text() == "5 results for “soup” in summer"
    assert summer.css_first("[aria-current]").text() == "summer 5"
    assert len(titles(follow(client, summer, ".categories a"))) == 10


def test_did_you_mean_is_a_link(client):
    page = visit(client, "/", q="dictionery")
    assert page.css_first("#status").text() == "No results for “dictionery”"
    assert "Dictionaries" in titles(follow(client, page, "main > p a"))


@pytest.mark.parametrize(
    ("typed", "searched"),
    [("dicti", "dictionary"), ("sort le", "sort leek"), ("sort", "sort"), ("dicti ", "dicti")],
)
def test_a_half_typed_last_word_is_finished(client, typed, searched):
    page = visit(client, "/", q=typed)
    assert page.css_first("#status").text().endswith(f"“{searched}”")
    assert page.css_first("input").attributes["value"] == typed


def test_a_word_that_may_be_half_typed_or_misspelt_gets_both_readings(own_collection):
    own_collection.add([{"id": "f", "text": "fieldwork file"}])
    page = visit(TestClient(create_app(own_collection)), "/", q="fiel")
    assert page.css_first("#status").text() == "1 result for “fieldwork”"
    assert page.css_first("main > p").text() == "Did you mean file?"


def test_why_shows_the_score_of_its_hit(client, collection):
    page = follow(client, visit(client, "/", q="dictionary values"), "#why-2")
    score = collection.search("dictionary values")[1].score
    assert page.css_first("#hit-2 .why b").text() == f"{score:.4g}"
    assert not follow(client, page, "#why-2").css(".why")


def test_the_fragment_is_the_pages_own_markup(client):
    whole, part = visit(client, "/", q="soup"), visit(client, "/", q="soup", fragment=1)
    assert part.css_first("main").html == whole.css_first("main").html
    assert not part.css("script, style, form")


@pytest.mark.parametrize(
    "params",
    [
        {"q": "hostile", "why": f"hostile {MARKUP}"},
        {"q": f'hostile "></title>{MARKUP}', "category": MARKUP},
    ],
)
def test_markup_stays_text(client, params):
    page = visit(client, "/", **params)
    assert len(page.css("script")) == 1
    assert not page.css("img, [onerror], [onfocus], [href^=javascript]")
    assert page.css_first("input").attributes["value"] == params["q"]


def test_the_policy_allows_no_other_script(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_bad_parameter_is_named_on_the_page(client):
    response = client.get("/?q=soup&offset=x")
    assert response.status_code == 400
    assert "'offset'" in LexborHTMLParser(response.text).css_first("#status").text()


@pytest.mark.parametrize("prefix", ["/find/me", "/find/me/"])
def test_the_app_works_under_a_prefix(collection, prefix):
    client = TestClient(Starlette(routes=[Mount("/find/me", create_app(collection))]))
    page = visit(client, prefix, q="sort")
    assert titles(page) == ["Sorting lists"]
    assert all(link.attributes["href"].startswith("?") for link in page.css("[data-search]"))
    assert client.get("/find/me/api/search?q=sort").json()["total"] == 1


def test_many_categories_fold_away_but_the_chosen_one_shows(tmp_path):
    with Collection.create(tmp_path / "index") as collection:
        collection.add({"id": str(n), "text": "soup", "category": f"c{n:02}"} for n in range(30))
        page = visit(TestClient(create_app(collection)), "/", q="soup", category="c20")
    assert [link.text() for link in page.css("nav > .categories a")][-1] == "c20 1"
    assert len(page.css(".categories a")) == 31


@pytest.mark.parametrize(
    "url",
    [
        "javascript:alert(1)",
        "JaVaScRiPt:alert(1)",
        " \x01javascript:alert(1)",
        "java\tscr\nipt:alert(1)",
        "java\0script:alert(1)",
        "data:text/html,<script>",
        "vbscript:x",
        "blob:https://example.org/x",
        "file:///home/site/a.html",
        "",
    ],
)
@pytest.mark.parametrize("base", ["", "https://example.org/"])
def test_only_harmless_schemes_are_links(url, base):
    assert link_to(url, base) is None


@pytest.mark.parametrize(
    ("url", "base", "link"),
    [
        ("a/b:c.html", None, "a/b:c.html"),
        ("a/b.html", "https://example.org/docs", "https://example.org/docs/a/b.html"),
        ("a/b.html", "/docs/", "/docs/a/b.html"),
        ("/a", "https://example.org/docs", "https://example.org/a"),
        ("https://example.com/a", "/docs", "https://example.com/a"),
    ],
)
def test_relative_urls_are_joined_to_the_base(url, base, link):
    assert link_to(url, checked_base(base)) == link


def test_the_base_url_applies_to_the_page_and_the_api(collection):
    client = TestClient(create_app(collection, base_url="/docs"))
    link = visit(client, "/", q="sort").css_first("h2 a").attributes["href"]
    assert link == client.get("/api/search?q=sort").json()["hits"][0]["url"]
    assert link == "/docs/howto/sorting.html"
