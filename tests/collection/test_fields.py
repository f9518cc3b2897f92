import json
import math
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pytest

from tests.collection.shops import FIELDS
from whoosh_tfidf import (
    Collection,
    DocumentError,
    InputError,
    LimitError,
    Text,
    UnknownDocumentError,
)


def ids(page):
    return [hit.id for hit in page]


def test_a_word_counts_by_the_weight_of_its_field(make):
    fields = {"name": Text(weight=5), "note": Text(weight=0.2), "title": Text(weight=2)}
    shop = make(*({name: "pot"} for name in ("note", "text", "title", "name")), fields=fields)
    scores = {hit.id: hit.score for hit in shop.search("pots", ranking="max")}
    idf = math.log(4)
    assert scores == pytest.approx({"0": 0.2 * idf, "1": idf, "2": 2 * idf, "3": 5 * idf})
    assert shop.explain("pots", 3, "max").value == pytest.approx(scores["3"])
    shop.declare({"note": Text(weight=9)})
    assert ids(shop.search("pot")) == ["0", "3", "2", "1"]


def test_the_search_box_reaches_each_text_field(make):
    shop = make(
        {"name": "steel kettle", "text": "Boils water", "Maker's name": ["Acme", "Zenith"]},
        {"name": "water jug", "title": "A kettle's friend, of steel"},
        fields={"name": Text, "Maker's name": Text()},
    )
    for text, expected in {
        "NAME:kettle": ["0"],
        "title:kettle": ["1"],
        "steel -name:wat*": ["0"],
        '"steel kettle"': ["0"],
        '"steel water"': [],  # It would run from one field into the next.
        '"water steel"': [],
        "maker's name:zenith": ["0"],
    }.items():
        assert ids(shop.search(text)) == expected, text
    assert (shop.search("zenit").suggestion, shop.complete("ac")) == ("zenith", ["acme"])
    assert ids(shop.similar(text="a jug")) == ["1"]
    assert "acme" in dict(shop.keywords(id=0))
    assert shop.search("water kettle", where={"id": 0})[0].snippet.html.endswith("water</mark>")


def test_text_fields_sort_without_regard_to_case(make):
    shop = make({"name": "b"}, {}, {"name": "C"}, {"name": "a"}, fields=FIELDS)
    assert ids(shop.search("", sort="name")) == ["3", "0", "2", "1"]


@pytest.mark.parametrize("name", ["words", "fields", "body", "_boost", "a/b %s", "Größe", "title"])
def test_a_fields_name_cannot_clash_with_the_indexs_own(make, name):
    for kind in (str, Text()):
        shop = make({name: "pot", "text": "lid"}, {name: "pan"}, fields={name: kind})
        assert shop.get(0) == {"id": "0", name: "pot", "text": "lid"}
        assert ids(shop.search("", sort=name)) == ["1", "0"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("price", "9.99"),
        ("price", True),
        ("price", 1j),
        ("stock", 1.5),
        ("stock", math.inf),
        ("stock", 2**64),
        ("stock", [1, [2]]),
        ("tags", 7),
        ("tags", "x" * 5000),
        ("sale", 1),
        ("added", "2024-01-01"),
        ("added", datetime(2024, 1, 1, 12)),
        ("seen", 0),
        ("name", 3),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_value_of_the_wrong_type_is_named_and_nothing_is_added(make, name, value):
    shop = make(fields=FIELDS)
    with pytest.raises(DocumentError, match=f"Document 2 .id 'b'.*'{name}'") as caught:
        shop.add([{"id": "a"}, {"id": "b", name: value}])
    assert repr(value[-1] if isinstance(value, list) else value)[:50] in str(caught.value)
    assert len(shop) == 0


def test_numpy_values_decimals_and_uuids_are_taken_and_nan_is_absent(make):
    id, nan = uuid.UUID(int=7), math.nan
    shop = make(
        {"id": id, "price": Decimal("9.99"), "stock": np.int8(3), "sale": np.True_},
        {"tags": np.array(["a"]), "category": np.array(["b", "c"]), "stock": 3.0},
        {"stock": Decimal(2**53 + 1)},
        {"seen": np.datetime64("1960-01-01T10", "ns"), "added": np.datetime64("1960-01-01")},
        dict.fromkeys(["text", "title", "url", "category", "tags", "name", "price"], nan),
        fields=FIELDS,
    )
    assert id in shop and shop.get(id)["id"] == str(id)
    assert ids(shop.search("", where={"id": id, "price": 9.99, "sale": True})) == [str(id)]
    page = shop.search("", facets=["stock", "tags", "seen", "added", "price"])
    assert {name: page.facet(name) for name in page.field_facets} == {
        "stock": {3: 2, 2**53 + 1: 1},
        "tags": {"a": 1},
        "seen": {datetime(1960, 1, 1, 10, tzinfo=UTC): 1},
        "added": {date(1960, 1, 1): 1},
        "price": {9.99: 1},
    }
    assert page.facets == {"b": 1, "c": 1}


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frames_rows_come_back_in_pythons_own_types(make, library):
    rows = [
        {"id": "1", "name": "pot", "stock": 3, "tags": ["a"], "seen": datetime(1960, 1, 1, 9)},
        {"id": "2", "title": "Pan", "price": 1.5, "added": date(2024, 2, 29), "sale": True},
    ]
    frame = pytest.importorskip(library).DataFrame(rows)
    others = [frame.convert_dtypes().set_index("id")] if library == "pandas" else []
    for given in (frame, *others):
        shop = make(fields=FIELDS)
        assert shop.add(given) == 2
        assert list(shop) == rows and type(shop.get(1)["seen"]) is datetime
        assert ids(shop.search("", where={"stock": 3})) == ["1"]


def test_a_frames_columns_serve_as_conditions_and_as_categories(make):
    pandas = pytest.importorskip("pandas")
    times = pandas.Series(pandas.to_datetime(["2020-01-01T01:00+01:00", "2021-01-01T01:00+01:00"]))
    shop = make(fields=FIELDS)
    shop.add(pandas.DataFrame({"id": [1, 2], "seen": times, "category": [7, None]}))
    assert ids(shop.search("", where={"seen": times[:1]})) == ["1"]
    assert ids(shop.search("", where={"category": "7"})) == ["1"]
    with pytest.raises(InputError, match="64 bits"):
        shop.add([{"id": 3, "stock": 1e30}])


def test_a_hit_is_valid_json_whatever_its_fields_hold(make):
    circle = []
    circle.append(circle)
    odd = {"on": date(2024, 2, 29), 7: {math.inf}, "more": {(1, 2): np.ones(1)}, "circle": circle}
    page = make({"text": "pot", "price": Decimal("1.50"), "nan": math.nan} | odd).search("pot")
    assert json.loads(json.dumps(page.as_dict(), allow_nan=False))["hits"][0]["fields"] == {
        "price": "1.50",
        "nan": None,
        "on": "2024-02-29",
        "7": [None],
        "more": {"[1, 2]": [1.0]},
        "circle": [None],
    }


def test_declaring_later_equals_declaring_at_once(make):
    rows = [{"text": "pot", "name": "steel pot", "price": 3}, {"text": "steel", "price": [1, 5]}]
    early, late = make(*rows, fields=FIELDS), make(*rows)
    with late.batch() as batch:
        batch.manifest = {"run": 1}
    other = Collection.open(late.path)
    assert other.search("steel").total == 1
    late.declare({"price": float})
    Collection.create(late.path, exist_ok=True, fields=FIELDS)
    assert (other.fields, other.manifest(), list(other)) == (FIELDS, {"run": 1}, list(early))
    pages = [site.search("steel", sort="-price", facets="price") for site in (early, other)]
    assert pages[0].as_dict() == pages[1].as_dict()
    generation = late.info()["generation"]
    late.declare(FIELDS | {"category": str})
    assert late.info()["generation"] == generation


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"year": int}, "id '1'.*'year'.*'soon'"),
        ({"price": int}, "is float, and cannot become int"),
        ({"text": Text(weight=2)}, "cannot become"),
        ({"id": int}, "cannot become"),
        ({"tags": list}, "Text.. or one of: str, int, float, bool, date, datetime"),
        ({"-a": str}, "dash"),
        ({"sections": str}, "reserved"),
        (["year"], "dict"),
        ({f"f{number}": int for number in range(200)}, "200 fields"),
    ],
)
def test_a_declaration_that_is_refused_changes_nothing(make, fields, cause):
    shop = make({"year": 2024}, {"year": "soon"}, fields={"price": float})
    with pytest.raises(InputError, match=cause):
        shop.declare(fields)
    assert (shop.fields, len(shop)) == ({"price": float}, 2)


def test_update_changes_only_what_it_is_given(make):
    shop = make({"text": "pot", "price": 3, "tags": "a", "note": 1}, fields=FIELDS)
    shop.update(0, price=4, tags=None)
    for id, changes, error in [
        (0, {"price": "low"}, DocumentError),
        (0, {"id": 1}, InputError),
        (1, {"price": 1}, UnknownDocumentError),
    ]:
        with pytest.raises(error):
            shop.update(id, **changes)
    assert list(shop) == [{"id": "0", "text": "pot", "price": 4, "note": 1}]


def test_match_all_keeps_the_scores_of_the_documents_with_every_word(make):
    site = make("steel pot", "steel", {"text": "the pot", "name": "steel"}, "potato", fields=FIELDS)
    for text, expected in {
        "the steel pots": {"0", "2"},
        "steel pot*": {"0", "2"},
        '"steel pot" steel': {"0"},
        "name:steel pot": {"2"},
        "steel -pot": {"1"},
        "steel unknown": set(),
    }.items():
        every = [
            (hit.id, hit.score) for hit in site.search(text, ranking="max") if hit.id in expected
        ]
        assert [
            (hit.id, hit.score) for hit in site.search(text, ranking="max", match="all")
        ] == every
        assert len(every) == len(expected)


def test_without_syntax_no_character_is_an_operator(make):
    site = make("steel pot", "pot steel", "lid", "potato", "title")
    assert set(ids(site.search('"steel pot" -lid +title:pot*', syntax=False))) == {*"0124"}


def test_synonyms_stand_for_each_other_without_indexing_again(make, tmp_path):
    site = make("red TV", "red televisions", "the Big Apple", "a big red apple", "New York")
    other = Collection.open(site.path)
    assert ids(other.search("tv")) == ["0"]
    site.set_synonyms([["tv", "television", "telly"], ("NYC", "new york", "big apple")])
    for text, expected in {
        "tv": ["0", "1"],
        "television": ["1", "0"],
        "+telly": ["0", "1"],
        "red -tv": ["3"],
        '"tv"': ["0"],
        "new york": ["4", "2"],
        "york": ["4"],
    }.items():
        assert ids(other.search(text)) == expected, text
    assert ids(site.search("red telly", match="all")) == ["0", "1"]
    page = site.search("big apple", match="all")
    assert (page[0].id, page.total) == ("2", 3)
    site.copy(tmp_path / "copy")
    page = Collection.open(tmp_path / "copy").search("telly")
    assert (page[0].snippet.html, page.suggestion) == ("red <mark>TV</mark>", None)
    for groups in (["tv", "telly"], [["tv", "?"]], [["tv", 1]], {"tv": ["telly"]}):
        with pytest.raises(InputError, match="ynonym"):
            site.set_synonyms(groups)
    site.set_synonyms([[f"w{group}x{at}" for at in range(100)] for group in range(21)])
    with pytest.raises(LimitError, match="2,000 synonyms"):
        site.search(" ".join(f"w{group}x0" for group in range(21)))
    site.set_synonyms([])
    assert ids(other.search("tv")) == ["0"]
