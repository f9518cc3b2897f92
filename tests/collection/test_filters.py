import json
import math
import pickle
import random
from collections import Counter
from datetime import date, datetime

import pytest

from tests.collection import shops
from whoosh_tfidf import InputError, LimitError, SmoothedMarkovReranker, UnknownFieldError

QUERIES = ["", "", "kettle", "steel pot lid", "+glass spout", "of the", "tea* -lid", "nothing"]


@pytest.mark.parametrize("seed", range(6))
def test_filters_sorts_and_facets_equal_plain_python(tmp_path, seed):
    chance = random.Random(seed)
    shop, documents = shops.random_shop(chance, tmp_path)
    assert list(shop) == documents and shop.info()["segments"] > 1
    by_id = {document["id"]: document for document in documents}
    for _ in range(120):
        text, where = chance.choice(QUERIES), shops.random_where(chance)
        sort = [chance.choice(["", "-"]) + chance.choice(list(shops.VALUES)) for _ in range(3)]
        sort, facets = sort[: chance.randint(0, 3)], chance.sample(list(shops.VALUES), 2)
        limit, offset = chance.randint(0, 12), chance.choice([0, 0, 5])
        page = shop.search(
            text, limit, offset, reranker=None, where=where, sort=sort, facets=facets
        )

        scores = {hit.id: hit.score for hit in shop.search(text, 100, reranker=None)}
        matches = [by_id[id] for id in scores] if text else documents
        hits = shops.in_order(shops.passing(matches, where), sort)
        assert page.total == len(hits)
        expected = [(hit["id"], scores.get(hit["id"], 0)) for hit in hits[offset:][:limit]]
        assert [(hit.id, hit.score) for hit in page] == expected, (text, where, sort)
        for name in [*facets, "category"]:
            counted = shops.passing(matches, {n: w for n, w in where.items() if n != name})
            counts = Counter(value for d in counted for value in shops.values_in(d.get(name)))
            found = page.facet(name) if name in facets else page.facets
            assert list(found.items()) == sorted(counts.items(), key=lambda p: (-p[1], p[0]))
            if name in facets:
                assert page.bounds(name) == ((min(counts), max(counts)) if counts else None)
        json.dumps(page.as_dict(), allow_nan=False)


@pytest.mark.parametrize("text", ["steel pot lid", "+steel pot", "of the"])
def test_ties_in_a_sort_keep_the_order_and_scores_of_the_reranked_search(tmp_path, text):
    shop, documents = shops.random_shop(random.Random(1), tmp_path)
    by_id, options = {d["id"]: d for d in documents}, {"reranker": SmoothedMarkovReranker(depth=6)}
    scores = {hit.id: hit.score for hit in shop.search(text, 100, **options)}
    expected = [d["id"] for d in shops.in_order([by_id[id] for id in scores], ["-sale"])]
    for limit in (1, 4, 9, 100):
        page = shop.search(text, limit, sort="-sale", **options)
        assert [(hit.id, hit.score) for hit in page] == [(i, scores[i]) for i in expected[:limit]]


def test_deleting_by_a_condition_equals_plain_python(tmp_path):
    shop, documents = shops.random_shop(random.Random(2), tmp_path)
    for where in ({"tags": []}, {"price": {"lt": 0}, "sale": True}, {"tags": {"not": ["a", "b"]}}):
        gone = shops.passing(documents, where)
        documents = [document for document in documents if document not in gone]
        assert shop.delete(where=where) == len(gone)
        assert list(shop) == documents
    for ids, where in [((), {}), (["1"], {"sale": True})]:
        with pytest.raises(InputError, match="either ids"):
            shop.delete(*ids, where=where)


def nested(depth):
    return {"not": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"where": {"prize": 1}}, UnknownFieldError, "'prize'.*added, category, id, name, price"),
        ({"sort": "-prize"}, UnknownFieldError, "'prize'.*price"),
        ({"facets": ["prize"]}, UnknownFieldError, "'prize'.*price"),
        ({"where": {"price": {"over": 1}}}, InputError, "over.*gt, gte, lt, lte, all, not, exists"),
        ({"where": {"price": {}}}, InputError, "operators"),
        ({"where": {"price": "3"}}, InputError, "'price'.*str '3'"),
        ({"where": {"price": True}}, InputError, "'price'.*bool True"),
        ({"where": {"tags": None}}, InputError, "exists"),
        ({"where": {"price": {"lt": math.nan}}}, InputError, "exists"),
        ({"where": {"price": {"lt": [1]}}}, InputError, "list"),
        ({"where": {"added": datetime(2024, 1, 1, 12)}}, InputError, "holds dates"),
        ({"where": {"sale": {"exists": "no"}}}, InputError, "True or False"),
        ({"where": {"name": "pot"}}, InputError, "searched by its words"),
        ({"where": "price"}, InputError, "dict"),
        ({"where": {"stock": range(100_001)}}, LimitError, "100,000"),
        ({"where": {"stock": nested(9)}}, LimitError, "nests"),
        ({"sort": 3}, InputError, "names of fields"),
        ({"match": "most"}, InputError, "'any' or 'all'"),
    ],
)
def test_a_mistake_in_an_option_is_an_error_that_names_it(make, options, error, cause):
    with pytest.raises(error, match=cause):
        make(fields=shops.FIELDS).search("pot", **options)


def test_an_empty_text_browses_only_beside_a_filter_a_sort_or_facets(make):
    site = make({"text": "one", "category": "a"}, "two")
    assert site.search(" ").total == site.search("?!", sort="id").total == 0
    for options in ({"where": {}}, {"sort": "id"}, {"facets": "category"}):
        assert [hit.snippet for hit in site.search(" ", **options)] == ["one", "two"]
    assert [hit.id for hit in site.search("", category="a")] == ["0"]
    assert "every document" in str(site.explain("", "0", where={"id": 0}))
    assert "no match" in str(site.explain("two", "1", where={"id": 0}))
    assert make(fields=shops.FIELDS).search("", sort="price", facets="tags").facet("tags") == {}


def test_a_page_keeps_its_facets_when_it_is_pickled_or_the_collection_closed(make):
    shop = make({"added": date(2024, 2, 29)}, fields=shops.FIELDS)
    page = shop.search("", facets=["added", "price"])
    shop.close()
    assert pickle.loads(pickle.dumps(page)).as_dict()["field_facets"] == {
        "added": {
            "values": [{"value": "2024-02-29", "count": 1}],
            "min": "2024-02-29",
            "max": "2024-02-29",
        },
        "price": {"values": [], "min": None, "max": None},
    }
    with pytest.raises(InputError, match=r"facets=\['tags'\]"):
        page.facet("tags")
