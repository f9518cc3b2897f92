from datetime import date

import pytest
from jsonschema import Draft202012Validator
from starlette.exceptions import HTTPException
from starlette.testclient import TestClient
from whoosh.scoring import BM25F

from whoosh_tfidf import Collection, InputError, Text, create_app
from whoosh_tfidf.server.parameters import Parameters

FIELDS = {"name": Text(3), "price": float, "added": date, "team": str, "memo": Text(2), "cost": int}
EXPOSED = ["name", "price", "added"]
OURS = [
    {
        "id": f"k{n}",
        "text": "A kettle boils water" + " fast" * (n % 3),
        "name": "Steel kettle" if n % 2 else "Glass pot",
        "price": n / 8,
        "added": date(2026, 1, 1 + n % 3),
        "category": "kitchen",
        "team": "ours",
        "memo": "dented kettle",
        "cost": n,
    }
    for n in range(250)
]
THEIRS = [
    {"id": "merger", "text": "Kettle zanzibar", "price": 99.0, "category": "x", "team": "theirs"}
]
ASKED = [
    *(
        f"{path}?q={q}"
        for path in ("/", "/api/search", "/api/complete", "/api/similar")
        for q in ("kettle", "zanzibar", "zanzibor", "zan")
    ),
    "/?q=kettle+fast&why=k2&fragment=1",
    "/api/search?sort=-price&facet=price&facet=added&facet=category&facet=id&limit=2&offset=1",
    "/api/search?where=id=merger&facet=id",
    "/api/search?q=steel+pot&match=all&syntax=false&category=x&facet=price",
    "/api/search?where=nothing",
    "/api/similar?id=merger&where=price>1",
    "/api/similar?id=k1&where=price>30",
    "/api/explain?q=kettle&id=merger",
    "/api/explain?q=dented+kettle&id=k1&where=price<1",
    "/openapi.json",
]


def shop_of(path, documents):
    collection = Collection.create(path / "index", fields=FIELDS)
    collection.add(documents)
    return collection


def app_of(collection, **options):
    return TestClient(create_app(collection, fields=EXPOSED, **options))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with shop_of(tmp_path_factory.mktemp("shop"), OURS + THEIRS) as collection:
        yield collection


@pytest.fixture(scope="module")
def public(shop):
    return app_of(shop)


def test_a_search_is_filtered_sorted_and_counted_as_the_collections(shop, public):
    asked = "q=steel+fast&match=all&where=price>=1.125&where=added!=2.1.2026&sort=-name&facet=added"
    found = public.get(f"/api/search?{asked}").json()
    where = {"price": {"gte": 1.125}, "added": {"not": date(2026, 1, 2)}}
    page = shop.search("steel fast", where=where, sort="-name", facets="added", match="all")
    assert [(hit["id"], hit["score"]) for hit in found["hits"]] == [(h.id, h.score) for h in page]
    assert found["total"] == sum(n % 6 == 5 for n in range(9, 250))
    assert found["field_facets"] == {
        "added": page.field_facets["added"].as_dict() | {"left_out": 0}
    }


def test_a_facet_has_its_largest_values_the_chosen_one_and_the_bounds_of_all(public):
    facet = public.get("/api/search?facet=price&where=price=31.125").json()["field_facets"]["price"]
    assert (len(facet["values"]), facet["left_out"], facet["min"], facet["max"]) == (201, 50, 0, 99)
    assert facet["values"][-1] == {"value": 31.125, "count": 1}


@pytest.mark.parametrize(
    "query",
    [
        *("where=price", "where=price=x", "where=name=x", "where=id=" + "x" * 4097, "where=%FF"),
        *("sort=-", "sort=price&" * 5, "facet=name", "match=some", "syntax=0"),
    ],
    ids=lambda query: query[:20],
)
def test_a_bad_option_is_named(public, query):
    response = public.get(f"/api/search?{query}")
    assert (response.status_code, response.json()["parameter"]) == (400, query.partition("=")[0])


@pytest.mark.parametrize("hidden", ["team", "memo", "cost"])
def test_a_hidden_field_is_like_one_that_does_not_exist(public, hidden):
    for option in "where={}=1", "where=has:{}", "where=all:{}=1", "sort=-{}", "facet={}":
        refusal, other = (public.get(f"/api/search?{option.format(n)}") for n in (hidden, "qqqq"))
        assert (refusal.status_code, refusal.text) == (400, other.text)
        assert hidden not in refusal.text
    for text in "{}:dented", "{}:water", "kettle -{}:dented", '{}:"dented kettle"':
        answers = [
            public.get("/api/search", params={"q": text.format(n)}) for n in (hidden, "qqqq")
        ]
        assert answers[0].json()["hits"] == answers[1].json()["hits"]
    for address in ASKED:
        assert hidden not in public.get(address).text


def test_an_exposed_text_field_is_searched_by_name(public):
    assert public.get("/api/search?q=name:kettle").json()["total"] == 125


async def ours_later(request):
    return {"team": "ours"}


@pytest.mark.parametrize("restrict", [lambda request: {"team": "ours"}, ours_later])
def test_a_restricted_app_answers_as_if_nothing_else_had_been_added(shop, tmp_path, restrict):
    with shop_of(tmp_path, OURS) as ours:
        restricted, alone = app_of(shop, restrict=restrict), app_of(ours)
        for address in ASKED:
            response = restricted.get(address)
            assert response.text == alone.get(address).text, address
            assert response.headers["cache-control"] == "private, no-store"
    assert restricted.get("/healthz").json() == {"status": "ok"}


def test_each_request_gets_its_own_restriction(shop):
    client = app_of(shop, restrict=lambda request: {"team": request.headers.getlist("team")})
    for teams, total in (["ours"], 250), (["theirs"], 1), ([], 0), (["ours", "theirs"], 251):
        headers = [("team", team) for team in teams]
        assert client.get("/api/search?q=kettle", headers=headers).json()["total"] == total


@pytest.mark.parametrize(
    "restrict",
    [
        *(lambda _, given=given: given for given in (None, {}, True, "team", [("team", "ours")])),
        *(lambda _, given=given: {"team": given} for given in (None, {}, 7, [None], {"all": []})),
        lambda request: {"teams": "ours"},
        lambda request: {"team": request.headers["team"]},
    ],
)
def test_a_careless_function_shows_nothing_and_is_logged(shop, restrict, caplog):
    client = app_of(shop, restrict=restrict)
    for address in "/?q=water", "/api/search?q=water", "/api/explain?id=k1", "/openapi.json":
        response = client.get(address)
        assert (response.status_code, response.headers["cache-control"]) == (
            503,
            "private, no-store",
        )
        assert "team" not in response.text and "boils" not in response.text
    assert "The restrict function" in caplog.text


def test_the_function_may_refuse_a_visitor(shop):
    def restrict(request):
        raise HTTPException(401, "Log in.", {"WWW-Authenticate": "Basic"})

    for address in "/?q=kettle", "/api/search?q=kettle":
        response = app_of(shop, restrict=restrict).get(address)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Basic")
        assert "Log in." in response.text


@pytest.mark.parametrize("options", [{"restrict": {}}, {"restrict": dict, "ranking": BM25F()}])
def test_a_restriction_that_cannot_work_stops_the_start(shop, options):
    with pytest.raises(InputError, match="restrict"):
        create_app(shop, **options)


def test_the_description_fits_the_routes_their_parameters_and_their_answers(public, monkeypatch):
    described = public.get("/openapi.json").json()
    components, read = described["components"], set()
    routes = {route.path for route in public.app.routes} - {"/", "/openapi.json"}
    assert described["paths"].keys() == routes
    for schema in components["schemas"].values():
        schema["additionalProperties"] = False
    for method in Parameters.text, Parameters.texts:

        def noting(self, name, *more, method=method):
            read.add(name)
            return method(self, name, *more)

        monkeypatch.setattr(Parameters, method.__name__, noting)
    for path, item in described["paths"].items():
        read.clear()
        for address in [path, *(each for each in ASKED if each.startswith(path))]:
            response = public.get(address)
            answer = item["get"]["responses"].get(str(response.status_code))
            schema = (answer or components["responses"]["Error"])["content"]["application/json"]
            validator = Draft202012Validator(schema["schema"] | {"components": components})
            validator.validate(response.json())
        named = item["get"].get("parameters", [])
        assert read == {each.get("name") or each["$ref"].rpartition("/")[2] for each in named}
    for name in "sort", "facet":
        offered = components["parameters"][name]["schema"]["items"]["enum"]
        assert "price" in offered
        assert all(public.get("/api/search", params={name: n}).is_success for n in offered)
