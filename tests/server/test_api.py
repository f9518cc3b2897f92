import shutil
from datetime import date
from urllib.parse import quote_from_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient

from tests.server.sites import SECRET
from whoosh_tfidf import Collection, create_app

PATHS = ["/api/search", "/api/complete", "/api/similar", "/api/explain", "/healthz", "/"]


@pytest.mark.parametrize(
    "options", [{}, {"limit": 3, "offset": 21}, {"category": "summer"}, {"category": "none"}]
)
def test_search_gives_the_collections_page(client, collection, options):
    found = client.get("/api/search", params={"q": "soup", **options}).json()
    page = collection.search("soup", **options)
    assert [(hit["id"], hit["score"]) for hit in found["hits"]] == [(h.id, h.score) for h in page]
    assert (found["total"], found["facets"]) == (page.total, {"winter": 20, "summer": 5})


def test_a_snippet_is_plain_text_with_its_html_and_offsets_beside_it(client):
    hit = client.get("/api/search?q=hostile+onerror").json()["hits"][0]
    assert hit["snippet"].startswith("Some hostile text & <img")
    assert hit["snippet_html"].startswith("Some <mark>hostile</mark> text &amp; &lt;")
    assert [hit["snippet"][a:b] for a, b in hit["matches"]] == ["hostile", "onerror"]


def test_an_empty_query_finds_nothing(client):
    assert client.get("/api/search?q=&limit=&offset=&category=").json() == {
        "hits": [],
        "total": 0,
        "facets": {},
        "facets_left_out": 0,
        "suggestion": None,
    }


def test_an_answer_has_the_largest_categories_and_the_chosen_one(tmp_path):
    names = [f"c{n:03}" for n in (*range(300), *range(100, 300))]
    with Collection.create(tmp_path / "index") as collection:
        collection.add({"id": str(n), "text": "soup", "category": c} for n, c in enumerate(names))
        found = TestClient(create_app(collection)).get("/api/search?q=soup&category=c050").json()
    assert found["facets"] == dict.fromkeys(names[300:], 2) | {"c050": 1}
    assert found["facets_left_out"] == 99


def test_words_are_corrected_and_completed(client):
    assert client.get("/api/search?q=dictionery").json()["suggestion"] == "dictionary"
    assert client.get("/api/complete?q=le&limit=1").json() == {"completions": ["leek"]}


def test_similar_takes_an_id_or_a_text(client):
    assert client.get("/api/similar?id=sorting").json()["hits"][0]["id"] == "dict"
    assert client.get("/api/similar?q=maps+keys&limit=1").json()["hits"][0]["id"] == "dict"


@pytest.mark.parametrize("ranking", [None, "bm25", "max+markov"])
def test_explain_gives_the_score_of_the_search(collection, ranking):
    client = TestClient(create_app(collection, ranking=ranking))
    asked = {"q": "soup leek", "category": "summer"}
    hit = client.get("/api/search", params=asked).json()["hits"][2]
    why = client.get("/api/explain", params=asked | {"id": hit["id"]}).json()
    assert why["value"] == pytest.approx(hit["score"])
    assert (
        hit["score"] == collection.search("soup leek", category="summer", ranking=ranking)[2].score
    )


@pytest.mark.parametrize(
    ("address", "name"),
    [
        *((f"search?limit={n}", "limit") for n in ("0", "101", "-1", "1.5", "1_0", "%D9%A3", "x")),
        *((f"search?offset={n}", "offset") for n in ("10001", "9" * 5000, "%C2%B2", "+1", "1%0A")),
        *((f"search?q={q}", "q") for q in ("a%00", "%FF", "%ED%A0%80", "100%25%E2", "a" * 1001)),
        ("search?q=" + "so*+" * 40, "q"),
        ("search?q=a&q=b", "q"),
        ("search?q=a&category=a&category=b", "category"),
        ("complete?q=a&limit=1000", "limit"),
        ("similar", "id"),
        ("similar?id=dict&q=maps", "id"),
        ("similar?id=nothing", "id"),
        ("explain?q=sort", "id"),
        ("explain?q=sort&id=nothing", "id"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_parameter_is_named(client, address, name):
    response = client.get(f"/api/{address}")
    assert response.status_code == (404 if "nothing" in address else 400)
    assert response.json()["parameter"] == name
    assert f"'{name}'" in response.json()["error"]


pieces = st.sampled_from([*'"()*?~^:-+[]\\ ', " AND ", " OR ", "NOT ", "soup", "title:", "dict"])
values = st.binary(max_size=6) | (st.text(max_size=9) | st.lists(pieces).map("".join)).map(
    str.encode
)
names = st.sampled_from(["id", "limit", "offset", "category", "why", "fragment"])


@given(values, st.dictionaries(names, values | st.just(b"dict"), max_size=2))
def test_no_request_is_a_server_error(client, q, others):
    query = "&".join(f"{k}={quote_from_bytes(v)}" for k, v in {"q": q, **others}.items())
    for path in PATHS:
        assert client.get(f"{path}?{query}").status_code in (200, 400, 404)


@pytest.mark.parametrize("path", PATHS)
def test_nothing_can_be_written(client, path):
    for method in ("POST", "PUT", "DELETE"):
        assert client.request(method, path).status_code == 405


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("q", ["sort", "note:zan*", "note:zanzibar~", "zanzibor", "zan"])
def test_fields_that_were_not_named_never_show(client, collection, path, q):
    for asked in ({"q": q}, {"q": q, "id": "sorting", "why": "sorting"}, {"id": "dict"}):
        body = client.get(path, params=asked).text
        assert SECRET not in body or SECRET in q
        assert "editors" not in body and str(collection.path) not in body


def test_fields_that_were_not_named_cannot_be_searched(client):
    assert client.get("/api/search", params={"q": f"note:{SECRET}"}).json()["total"] == 0


def test_named_fields_show(collection):
    client = TestClient(create_app(collection.path, fields="author"))
    assert client.get("/api/search?q=sort").json()["hits"][0]["fields"] == {"author": "editors"}
    assert client.get("/api/similar?id=dict").json()["hits"][0]["fields"] == {"author": "editors"}


def test_named_fields_may_be_the_text_or_hold_what_json_cannot(own_collection):
    own_collection.add([{"id": "w", "text": "walrus", "on": date(2024, 5, 6), "n": [float("nan")]}])
    client = TestClient(create_app(own_collection, fields=["text", "on", "n", "absent"]))
    (hit,) = client.get("/api/search?q=walrus").json()["hits"]
    assert hit["fields"] == {"text": "walrus", "on": "2024-05-06", "n": [None]}


def test_new_commits_show_without_a_restart(own_collection):
    client = TestClient(create_app(own_collection.path))
    assert client.get("/api/search?q=walrus").json()["total"] == 0
    own_collection.add([{"id": "new", "text": "A walrus"}])
    assert client.get("/api/search?q=walrus").json()["total"] == 1
    assert client.get("/healthz").json() == {"status": "ok", "documents": len(own_collection)}


@pytest.mark.parametrize("path", ["/api/search?q=soup", "/?q=soup", "/healthz"])
def test_a_lost_index_is_reported_without_its_path_and_served_when_back(
    own_collection, tmp_path, path, caplog
):
    client = TestClient(create_app(own_collection.path))
    shutil.move(own_collection.path, tmp_path / "away")
    response = client.get(path)
    assert response.status_code == 503
    assert tmp_path.name not in response.text and tmp_path.name in caplog.text
    shutil.move(tmp_path / "away", own_collection.path)
    assert client.get(path).status_code == 200


def test_cors_headers_go_only_to_the_named_origins(client, collection):
    def allowed(client, origin):
        response = client.get("/api/search?q=soup", headers={"Origin": origin})
        return response.headers.get("access-control-allow-origin")

    shared = TestClient(create_app(collection, cors_origins=["https://example.org/"]))
    assert allowed(shared, "https://example.org") == "https://example.org"
    assert allowed(shared, "https://example.com") is allowed(client, "https://example.org") is None


@pytest.mark.parametrize(
    "options", [{"cors_origins": ["example.org"]}, {"base_url": "javascript:x"}, {"ranking": "x"}]
)
def test_a_bad_option_stops_the_start(collection, options):
    with pytest.raises(ValueError, match=r"example\.org|x'"):
        create_app(collection, **options)
