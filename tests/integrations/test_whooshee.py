import inspect
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from flask import Flask, request
from flask_sqlalchemy import SQLAlchemy
from flask_sqlalchemy.query import Query
from flask_whooshee import Whooshee, WhoosheeQuery
from sqlalchemy import func

from tests.integrations.recipes import RECIPES, expected_keys
from whoosh_tfidf import MaxTfIdf, TfIdfIg
from whoosh_tfidf.integrations.whooshee import enable_ranking


@pytest.fixture
def make_site(tmp_path):
    def make(before_models=None, factory=False, own_query=None, **config):
        app = Flask(__name__)
        app.config.update(SQLALCHEMY_DATABASE_URI="sqlite://", WHOOSHEE_DIR=str(tmp_path), **config)
        db, whooshee = SQLAlchemy(app), Whooshee(None if factory else app)
        if factory:
            whooshee.init_app(app)
        if before_models:
            before_models(app)

        @whooshee.register_model("text", "category")
        class Recipe(db.Model):
            id = db.Column(db.Integer, primary_key=True)
            text = db.Column(db.Text)
            category = db.Column(db.Text)
            if own_query:
                query_class = own_query

        @app.get("/")
        def search():
            return keys(Recipe.query.whooshee_search(request.args["q"]).paginate(per_page=10))

        contexts.enter_context(app.app_context())
        db.create_all()
        rows = [
            {"id": key, "text": text, "category": kind} for key, (text, kind) in RECIPES.items()
        ]
        db.session.execute(db.insert(Recipe), rows)
        whooshee.reindex()
        return SimpleNamespace(
            app=app,
            db=db,
            whooshee=whooshee,
            Recipe=Recipe,
            search=lambda *args, **options: Recipe.query.whooshee_search(*args, **options),
        )

    with ExitStack() as contexts:
        yield make


def keys(rows):
    return [row.id for row in rows]


@pytest.mark.parametrize("memory", [False, True])
@pytest.mark.parametrize("substrings", [False, True])
def test_one_call_ranks_an_index_that_is_in_use(make_site, memory, substrings):
    site = make_site(WHOOSHEE_MEMORY_STORAGE=memory)
    stock = keys(site.search("bread", match_substrings=substrings))
    enable_ranking(site.app, "max")
    ranked = keys(site.search("bread", match_substrings=substrings))
    assert ranked == expected_keys(MaxTfIdf(), "bread") != stock


@pytest.mark.parametrize("factory", [False, True])
def test_models_registered_after_the_call_are_ranked(make_site, factory):
    site = make_site(lambda app: enable_ranking(app, "ig"), factory)
    assert keys(site.search("soup")) == expected_keys(TfIdfIg("category"), "soup")


def test_part_of_a_word_ranks_as_the_word(make_site):
    site = make_site(lambda app: enable_ranking(app, "max"))
    assert keys(site.search("rea")) == expected_keys(MaxTfIdf(), "bread")


@pytest.mark.parametrize("substrings", [False, True])
def test_the_reranker_prefers_the_typed_order(make_site, substrings):
    site = make_site(lambda app: enable_ranking(app, "max", "markov"))
    assert keys(site.search("convert string", match_substrings=substrings)) == [6, 5, 4]
    assert keys(site.search("string convert", match_substrings=substrings)) == [5, 6, 4]


def test_every_page_is_ranked(make_site):
    client = make_site(lambda app: enable_ranking(app, "max")).app.test_client()
    pages = [client.get(f"/?q=soup&page={number}").json for number in (1, 2, 3)]
    assert [key for page in pages for key in page] == expected_keys(MaxTfIdf(), "soup")


def test_a_search_may_still_order_fewer_rows_or_fetch_fewer(make_site):
    site = make_site(lambda app: enable_ranking(app, "max"))
    best = expected_keys(MaxTfIdf(), "soup")
    found = site.search("soup", order_by_relevance=2).order_by(site.Recipe.id)
    assert keys(found) == best[:2] + sorted(best[2:])
    assert keys(site.search("soup", limit=3)) == best[:3]


def test_the_database_filters_and_groups_the_hits(make_site):
    site = make_site(lambda app: enable_ranking(app, "max"))
    assert keys(site.search("bread").filter_by(category="food")) == [2, 3, 1]
    category = site.Recipe.category
    groups = site.search("bread").order_by(None).with_entities(category, func.count())
    assert dict(groups.group_by(category).all()) == {"food": 3, "music": 1}


@pytest.mark.parametrize("memory", [False, True])
def test_changes_and_reindexing_show_at_once(make_site, memory):
    site = make_site(lambda app: enable_ranking(app, "max"), WHOOSHEE_MEMORY_STORAGE=memory)
    assert keys(site.search("bread")) == [2, 3, 4, 1]
    session = site.db.session
    session.get(site.Recipe, 1).text = "toast"
    session.delete(session.get(site.Recipe, 2))
    session.add(site.Recipe(id=99, text="bread rye rye rye", category="food"))
    session.commit()
    assert keys(site.search("bread")) == [3, 4, 99]
    site.whooshee.reindex()
    assert keys(site.search("bread")) == [3, 4, 99]


def test_other_apps_keep_whooshees_ten_ordered_rows(make_site):
    make_site(enable_ranking, WHOOSHEE_MEMORY_STORAGE=True)
    site = make_site()
    found = keys(site.search("soup", match_substrings=False).order_by(site.Recipe.id))
    assert found[10:] == sorted(found[10:])


def test_whooshees_own_class_is_left_alone(make_site):
    make_site(enable_ranking)
    assert WhoosheeQuery.whooshee_search.__code__.co_filename == inspect.getfile(WhoosheeQuery)


def test_a_later_model_keeps_its_own_query_class_and_is_ordered(make_site):
    class Own(Query):
        pass

    found = make_site(lambda app: enable_ranking(app, "max"), own_query=Own).search("soup")
    assert isinstance(found, Own)
    assert keys(found) == expected_keys(MaxTfIdf(), "soup")


def test_the_call_must_follow_whooshees_set_up():
    with pytest.raises(RuntimeError, match="init_app"):
        enable_ranking(Flask(__name__))
