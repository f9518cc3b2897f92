import inspect
import random

import pytest
from whoosh.scoring import BM25F

from tests.collection import shops
from whoosh_tfidf import ClosedError, Collection, InputError, LimitError, UnknownFieldError
from whoosh_tfidf.engine import expansion
from whoosh_tfidf.query import cost
from whoosh_tfidf.searcher.rankings import MODELS

RARE = ["zebra", "zebu", "quartz", "quärtz", "quarts", "-xzf", "xzf", "merger", "layoffs"]
TEXTS = ["kettle pot", "zebr", "quartz merger", "qua* ze*", "pot -xzf", '"steel pot"', "name:zebu"]
SAMPLE = "a quartz kettle of steel, the zebra's merger and layoffs"
OPTIONS = {"facets": list(shops.VALUES), "sort": "-price"}


def each_id(call):
    return lambda site: [outcome(call, site, id) for id in shops.VALUES["id"][:12]]


def searches(site):
    pages = [site.search(text, ranking=model) for text in TEXTS for model in (None, *MODELS)]
    pages += [site.search(text, expand=True, match="all") for text in TEXTS]
    pages += [site.search(text, **OPTIONS) for text in ["", *TEXTS]]
    pages += [site.search("", where={"tags": {"not": "a"}}), site.search("", category="toys")]
    return [page.as_dict() for page in pages]


READS = {
    "search": searches,
    "explain": each_id(lambda site, id: site.explain("quartz pot", id, expand=True).as_dict()),
    "get": each_id(Collection.get),
    "__contains__": each_id(Collection.__contains__),
    "similar": each_id(lambda site, id: [hit.as_dict() for hit in site.similar(id=id)]),
    "keywords": each_id(lambda site, id: [site.keywords(SAMPLE), site.keywords(id=id)]),
    "complete": lambda site: [site.complete(start) for start in ("z", "qu", "m", "l", "k")],
    "similarity": lambda site: site.similarity(SAMPLE, "zebra quartz pot").as_dict(),
    "category_keywords": Collection.category_keywords,
    "classify": lambda site: dict(site.classify(SAMPLE, "markov")),
    "classify_many": lambda site: list(map(dict, site.classify_many([SAMPLE, *RARE]))),
    "categories": Collection.categories,
    "info": lambda site: {key: site.info()[key] for key in ("documents", "words", "categories")},
    "snapshot": lambda site: sorted(site.snapshot().ids()),
    "restricted": lambda site: list(site.restricted({"sale": {"exists": True}})),
    "fields": lambda site: site.fields,
    "language": lambda site: site.language,
    "__len__": len,
    "__iter__": list,
}
REFUSED = {
    "add": lambda view: view.add([{"id": 1}]),
    "update": lambda view: view.update("0", stock=1),
    "delete": lambda view: view.delete("0"),
    "batch": Collection.batch,
    "declare": lambda view: view.declare({"more": str}),
    "set_synonyms": lambda view: view.set_synonyms([]),
    "compact": Collection.compact,
    "copy": lambda view: view.copy(view.path / "copy"),
    "manifest": Collection.manifest,
    "searcher": Collection.searcher,
    "index": lambda view: view.index,
}


def outcome(call, *arguments):
    try:
        return call(*arguments)
    except InputError as error:
        return type(error).__name__, str(error)


def nearly(value):
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(nearly, value))
    return pytest.approx(value, rel=1e-4, abs=1e-12) if isinstance(value, float) else value


def secretive(chance):
    """Its rare words are in so few documents that some are only outside a view."""
    document = shops.product(chance)
    for name in chance.sample(["text", "title", "name"], chance.random() < 0.5):
        document[name] = f"{document.get(name, '')} {chance.choice(RARE)}"
    return document


def test_every_public_method_is_either_compared_or_refused():
    public = {name for name, _ in inspect.getmembers(Collection) if not name.startswith("_")}
    assert public - {*READS, *REFUSED} == {"create", "open", "close"}


@pytest.mark.parametrize("seed", range(4))
def test_a_view_answers_as_a_collection_of_only_its_documents(tmp_path, seed):
    chance = random.Random(seed)
    shop, documents = shops.random_shop(chance, tmp_path / "shop", secretive)
    for read in READS.values():  # What the whole has worked out must not reach a view.
        read(shop)
    wheres = [{"tags": ["a", "b"]}, {"category": {"not": "toys"}}, shops.random_where(chance)]
    for number, where in enumerate([wheres[seed % 2], {"id": []} if seed == 0 else wheres[2]]):
        alone = Collection.create(tmp_path / str(number), fields=shops.FIELDS)
        alone.add(shops.passing(documents, where))
        for name, read in READS.items():
            assert outcome(read, shop.restricted(where)) == nearly(outcome(read, alone)), name


@pytest.mark.parametrize("name", REFUSED)
def test_a_view_refuses_to_write_or_to_hand_out_the_index(make, name):
    with pytest.raises(InputError, match="restricted view"):
        REFUSED[name](make("one", "two").restricted({"id": 0}))


def test_a_view_tells_nothing_of_the_folder_and_takes_no_model_that_reads_all_of_it(make):
    site = make("one", "two")
    view = site.restricted({"id": 0})
    assert view.info().keys() == {"path", "language", "documents", "words", "categories"}
    assert site.search("one", ranking=BM25F()).total == 1
    with pytest.raises(InputError, match="whole index"):
        view.search("one", ranking=BM25F())


def test_limits_count_only_what_is_in_the_view(make, monkeypatch):
    site = make("aa bb cc", "aa1 aa2 aa3 bb1 cc1 " * 20)
    view = site.restricted({"id": 0})
    monkeypatch.setattr(cost, "MAX_OCCURRENCES", 5)
    monkeypatch.setattr(expansion, "MAX_EXPANSIONS", 2)
    for text in ("aa* bb* cc*", "aa*"):
        with pytest.raises(LimitError):
            site.search(text)
        assert view.search(text).total == 1


def test_a_view_follows_commits_but_not_its_callers_list(make):
    site, teams = make({"team": "a"}, {"team": "b"}, fields={"team": str}), ["a"]
    with site.restricted({"team": teams}) as view:
        teams.append("b")
        site.add([{"id": 2, "team": "a"}])
        site.update(0, team="b")
        assert [document["id"] for document in view] == ["2"]
    view = site.restricted({"team": teams})
    assert len(site) == len(view) == 3
    site.close()
    with pytest.raises(ClosedError):
        len(view)


def test_a_restriction_that_cannot_be_applied_shows_nothing(make):
    site = make({"team": "a"}, fields={"team": str})
    with pytest.raises(InputError, match="dict"):
        site.restricted(None)
    view = site.restricted({"team": {"not": "1"}})
    make({"team": 1}, fields={"team": int}).copy(site.path, replace=True)
    with pytest.raises(UnknownFieldError):
        len(view)
