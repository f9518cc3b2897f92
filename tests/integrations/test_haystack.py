from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import django
import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.core.paginator import Paginator

from tests.integrations.recipes import RECIPES, expected, expected_keys
from whoosh_tfidf import Bm25, MaxTfIdf, TfIdfIg

STOCK = "haystack.backends.whoosh_backend.WhooshEngine"
ENGINE = "whoosh_tfidf.integrations.haystack.RankingEngine"
FIRST_DAY = datetime(2024, 1, 20)

settings.configure(
    INSTALLED_APPS=["haystack", "tests.integrations.cookbook"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": ENGINE, "STORAGE": "ram"}},
    USE_TZ=False,
)
django.setup()

# These need the settings.
from haystack import connections  # noqa: E402
from haystack.query import SearchQuerySet  # noqa: E402

from tests.integrations.cookbook.models import Note, Recipe  # noqa: E402


def connect(alias="default", engine=ENGINE, **options):
    connections.connections_info[alias] = {"ENGINE": engine, "SILENTLY_FAIL": False, **options}
    connections.reload(alias)
    return SearchQuerySet(using=alias)


def keys(results):
    return [int(result.pk) for result in results]


def scores(results):
    return [(int(result.pk), result.score) for result in results]


def rebuild(alias="default"):
    call_command("rebuild_index", using=[alias], interactive=False, verbosity=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An index that the stock engine wrote."""
    call_command("migrate", run_syncdb=True, verbosity=0)
    for key, (text, category) in RECIPES.items():
        Recipe.objects.get_or_create(
            pk=key, text=text, category=category, added=FIRST_DAY + timedelta(key)
        )
    path = str(tmp_path_factory.mktemp("haystack"))
    connect("stock", STOCK, PATH=path, INCLUDE_SPELLING=True)
    rebuild("stock")
    return path


@pytest.fixture
def ranked(folder):
    return connect(PATH=folder, RANKING="max", INCLUDE_SPELLING=True)


@pytest.mark.parametrize(
    ("setting", "model"),
    [("max", MaxTfIdf()), (Bm25(b=0.2), Bm25(b=0.2)), ("ig", TfIdfIg("category"))],
)
def test_an_existing_index_is_ranked_by_the_model_in_the_settings(folder, setting, model):
    results = connect(PATH=folder, RANKING=setting).auto_query("bread")
    assert scores(results) == expected(model, "bread")


def test_the_reranker_in_the_settings_prefers_the_typed_order(folder):
    results = connect(PATH=folder, RANKING="max", RERANKER="markov")
    assert keys(results.auto_query("convert string")) == [6, 5]
    assert keys(results.auto_query("string convert")) == [5, 6]


@pytest.mark.parametrize(
    "narrowed",
    [
        lambda results: results.all(),
        lambda results: results.auto_query("bread -guitar"),
        lambda results: results.auto_query('"flour water"'),
        lambda results: results.filter(content="bread", category="food"),
        lambda results: results.filter(content="bread").exclude(category="food"),
        lambda results: results.filter(content="bread").filter_or(content="convert"),
        lambda results: results.filter(number__gt=2, number__lte=9),
        lambda results: results.filter(number__in=[1, 5]),
        lambda results: results.filter(added__lt=FIRST_DAY + timedelta(4)),
        lambda results: results.filter(text__startswith="gui"),
        lambda results: results.filter(text__fuzzy="guitor"),
        lambda results: results.autocomplete(start="conv"),
        lambda results: results.models(Recipe).auto_query("string").narrow("category_exact:code"),
    ],
)
def test_filters_match_what_the_stock_engine_matches(ranked, narrowed):
    stock = narrowed(SearchQuerySet(using="stock"))
    assert sorted(keys(narrowed(ranked))) == sorted(keys(stock)) != []
    assert narrowed(ranked).count() == stock.count()


def test_narrowings_with_nothing_in_common_leave_nothing(ranked):
    assert keys(ranked.auto_query("bread").narrow("category:food").narrow("category:music")) == []
    assert keys(ranked.models(Note).auto_query("bread")) == []


def test_facets_count_every_match(ranked):
    bread = ranked.auto_query("bread").facet("category")
    assert bread.facet_counts()["fields"]["category"] == [("food", 3), ("music", 1)]
    months = ranked.all().date_facet("added", datetime(2024, 1, 1), datetime(2024, 3, 1), "month")
    assert [count for _, count in months.facet_counts()["dates"]["added"]] == [18, 11]


def test_order_by_replaces_the_ranking(ranked):
    assert keys(ranked.auto_query("bread").order_by("-added")) == [4, 3, 2, 1]


@pytest.mark.parametrize("size", [4, 7, 10])
def test_pages_join_into_the_whole_ranking(ranked, size):
    numbers = Paginator(ranked.auto_query("soup"), size).page_range
    pages = [Paginator(ranked.auto_query("soup"), size).page(number) for number in numbers]
    assert [key for page in pages for key in keys(page)] == expected_keys(MaxTfIdf(), "soup")


@pytest.mark.parametrize("part", [slice(5, 16), slice(20, 23), slice(19, 40), slice(3, None)])
def test_any_slice_is_that_part_of_the_ranking(ranked, part):
    assert keys(ranked.auto_query("soup")[part]) == expected_keys(MaxTfIdf(), "soup")[part]


def test_highlights_and_spelling_work(ranked):
    (hit,) = ranked.auto_query("guitar").highlight()
    assert hit.highlighted["text"] == ["<em>guitar</em> string bread string"]
    assert ranked.auto_query("bread").spelling_suggestion("guitor") == "guitar"


def test_more_like_this_is_ranked_narrowed_and_sliced(ranked):
    guitar = Recipe.objects.get(pk=4)
    assert keys(ranked.more_like_this(guitar)) == [5, 6, 2, 3, 1]
    assert keys(ranked.filter(category="food").more_like_this(guitar)[:2]) == [2, 3]
    assert keys(ranked.more_like_this(guitar)[2:4]) == [2, 3]
    assert ranked.more_like_this(guitar).count() == 5


@pytest.mark.parametrize("storage", ["file", "ram"])
def test_updates_removals_and_rebuilds_show_at_once(folder, tmp_path, storage):
    results = connect(PATH=tmp_path / "index", STORAGE=storage, RANKING="max")
    rebuild()
    index = connections["default"].get_unified_index().get_index(Recipe)
    assert scores(results.auto_query("bread")) == expected(MaxTfIdf(), "bread")

    index.update_object(
        Recipe(pk=5, text="bread rye rye", category="food", added=FIRST_DAY), "default"
    )
    index.remove_object(Recipe(pk=2), "default")
    rows = {key: row for key, row in RECIPES.items() if key != 2} | {5: ("bread rye rye", "food")}
    assert scores(results.auto_query("bread")) == expected(MaxTfIdf(), "bread", rows)

    call_command("clear_index", using=["default"], interactive=False, verbosity=0)
    assert keys(results.auto_query("bread")) == []
    rebuild()
    assert scores(results.auto_query("bread")) == expected(MaxTfIdf(), "bread")


def test_a_rebuild_by_another_connection_shows_at_once(ranked):
    before = scores(ranked.auto_query("bread"))
    note = Note.objects.create(text="bread")
    try:
        rebuild("stock")
        assert ranked.auto_query("bread").count() == len(before) + 1
    finally:
        note.delete()
        rebuild("stock")


def test_threads_get_the_same_ranking(ranked):
    words = ["bread", "soup", "flour"] * 8
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda word: scores(SearchQuerySet().auto_query(word)), words))
    assert found == [expected(MaxTfIdf(), word) for word in words]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"RANKING": "bm26"}, "bm26"),
        ({"RERANKER": "random"}, "random"),
        ({"RANKING": "ig", "CATEGORY_FIELD": "topic"}, "No field 'topic'"),
    ],
)
def test_a_bad_setting_is_an_error_even_where_haystack_fails_silently(folder, options, cause):
    with pytest.raises(ImproperlyConfigured, match=cause):
        connect(PATH=folder, SILENTLY_FAIL=True, **options).auto_query("bread").count()
