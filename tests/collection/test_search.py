import subprocess
import sys
from collections import Counter
from math import log, log2, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import scoring

from whoosh_tfidf import BlendedTfIdf, LimitError, MarkovReranker, MaxTfIdf, SmoothedMarkovReranker
from whoosh_tfidf.searcher.rankings import MODELS, RERANKERS, resolve

WORDS = ["cat", "cab", "dog", "fox", "owl"]
WORD = st.sampled_from(WORDS)
CORPUS = [
    {
        "title": " ".join(WORDS[(n * step) % 5] for step in range(1, n % 3 + 1)),
        "text": " ".join(WORDS[(n // step + step) % 5] for step in range(1, n % 7 + 2)),
        "category": [c for c in "abc" if (n * ord(c)) % 5 < 2],
    }
    for n in range(60)
]
CLAUSES = st.tuples(
    st.sampled_from(["", "", "+", "-"]),
    st.sampled_from(["", "", "title:"]),
    WORD | st.just("ca*") | st.lists(WORD, min_size=2, max_size=3).map(" ".join).map('"{}"'.format),
)


def ids(page):
    return [hit.id for hit in page]


def holds(document, field, text):
    wanted = f" {text[:-1]}" if text.endswith("*") else f" {text.strip(chr(34))} "
    return any(wanted in f" {document[n]} " for n in (["title"] if field else ["title", "text"]))


@pytest.fixture
def corpus(make):
    collection = make(*CORPUS[:40], *["cat gone"] * 3)
    collection.add({"id": n} | CORPUS[n] for n in range(40, 60))
    return collection


def test_operators_select_what_a_plain_reference_does(corpus):
    @settings(max_examples=200)
    @given(st.lists(CLAUSES, min_size=1, max_size=4), st.sampled_from([None, "a", "nowhere"]))
    def check(clauses, category):
        def matches(document):
            held = {s: [holds(document, *c[1:]) for c in clauses if c[0] == s] for s in ("", *"+-")}
            return (all(held["+"]) if held["+"] else any(held[""])) and not any(held["-"])

        found = [n for n, document in enumerate(CORPUS) if matches(document)]
        shown = {str(n) for n in found if category in (None, *CORPUS[n]["category"])}
        page = corpus.search(" ".join(map("".join, clauses)), limit=100, category=category)
        assert (set(ids(page)), page.total) == (shown, len(shown))
        assert page.facets == Counter(c for n in found for c in CORPUS[n]["category"])
        assert list(page.facets.values()) == sorted(page.facets.values(), reverse=True)

    check()


def test_pages_join_up_and_explanations_give_their_scores(corpus):
    @settings(max_examples=60)
    @given(
        st.lists(CLAUSES.map("".join) | st.just("cat.dog"), min_size=1, max_size=3).map(" ".join),
        st.fixed_dictionaries(
            {
                "ranking": st.sampled_from([None, *MODELS, scoring.BM25F()]),
                "reranker": st.sampled_from([*RERANKERS, MarkovReranker(depth=5)]),
                "category": st.sampled_from([None, "a", ["a", "b"]]),
                "expand": st.booleans(),
            }
        ),
    )
    def check(text, options):
        whole = corpus.search(text, limit=12, **options)
        parts = [hit for at in (0, 4, 8) for hit in corpus.search(text, 4, at, **options)]
        assert parts == whole.hits
        assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)
        for hit in whole[::5]:
            assert corpus.explain(text, hit.id, **options).value == pytest.approx(hit.score)

    check()


def test_the_first_stage_is_the_formula_over_text_and_title(corpus):
    def weights(texts, word):
        counts = [Counter(text.split()) for text in texts]
        mean = sum(c.total() for c in counts) / len(counts)
        df, cf = sum(word in c for c in counts), sum(c[word] for c in counts)
        for c in counts:
            x = c[word] * log2(1 + 2 * mean / max(c.total(), 1))
            tf = 0.1 * c[word] / max(c.values(), default=1) + 0.9 * x / (1 + x)
            yield tf * log(len(counts) / df) * sqrt(cf / df)

    both = weights([f"{d['title']} {d['text']}" for d in CORPUS], "fox")
    titles = weights([d["title"] for d in CORPUS], "fox")
    expected = {str(n): a + 0.3 * b for n, (a, b) in enumerate(zip(both, titles, strict=True)) if a}
    assert {hit.id: hit.score for hit in corpus.search("fox", 100)} == pytest.approx(expected)


def test_no_query_text_raises(make):
    collection = make(*CORPUS[:9], "Häuser 管理员 os.path c++ \0 it's")
    pieces = [*'"“”+-*:?. \n\0\ud800\\(\u0301=', "title:", "cat", "the", "Häu", "管理", "os", "c++"]

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join))
    def check(text):
        page = collection.search(text)
        assert len(page) == page.total
        assert page.suggestion != text
        assert all(0 <= a < b <= len(hit.snippet) for hit in page for a, b in hit.snippet.matches)
        assert (collection.explain(text, 9).value > 0) == ("9" in ids(page))
        assert len(collection.complete(text)) <= 8

    check()


@pytest.mark.parametrize(
    "text",
    [
        "python - venv",
        "python -m venv",
        "python --venv",
        "python -1",
        "python -venv- tools",
        "python-venv",
        "how does python -venv work?",
        "what is python -m?",
        'what is a "python venv manager"?',
        'a 5" python and a 7" venv',
        "note: python",
        "title: python",
        "is +2 good for python?",
        "*python*",
        '"python',
    ],
)
def test_ordinary_punctuation_loses_no_hits(make, text):
    assert "0" in ids(make("python 1 m venv", "other").search(text))


@pytest.mark.parametrize(
    "text",
    [
        "how do I install python -windows?",
        "how do I install python -windows -mac.",
        "-windows how do I install python?",
        'how do I -"on windows" install python?',
        '"install python on linux"?',
        '"install python on linux".',
        "「install python on linux」",
        "title：linux",
    ],
)
def test_operators_hold_beside_a_full_stop_and_in_chinese_punctuation(make, text):
    linux = {"title": "Linux", "text": "install python on linux"}
    assert ids(make(linux, "install python on windows, not linux").search(text)) == ["0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("x" * 20_001, "20,000"), ("x " * 2_001, "2,000"), ("+x " * 129, "128"), ("x* " * 17, "16")],
    ids=["characters", "words", "operators", "prefixes"],
)
def test_a_query_past_a_limit_is_refused(make, text, cause):
    collection = make("x")
    with pytest.raises(LimitError, match=cause):
        collection.search(text)
    assert collection.search(text[:-3]).total <= 1


@pytest.mark.parametrize("ranking", [None, "max+markov", "bm25+smoothed"])
def test_word_order_puts_each_page_first(make, ranking):
    collection = make(
        {"title": "Convert a string to int", "text": "Call int to parse the string."},
        {
            "title": "Convert an int to string",
            "text": "Call str on the int, and get a string back.",
        },
        *["filler to go"] * 3,
    )
    assert collection.search("string to int", ranking=ranking)[0].id == "0"
    assert collection.search("int to string", ranking=ranking)[0].id == "1"


def test_a_match_in_the_title_ranks_higher(make):
    pages = [{"title": "other", "text": "kiwi"}, {"title": "kiwi", "text": "other"}, "pear"]
    assert ids(make(*pages).search("kiwi")) == ["1", "0"]


def test_stop_words_count_only_where_they_are_meant(make):
    collection = make("the cat", "who is the boss? Who knows who", "The Who on tour", "IT jobs")
    assert ids(collection.search("the cat")) == ["0"]
    assert collection.search("The Who")[0].id == collection.search("the who")[0].id == "2"
    assert set(ids(collection.search("IT cat"))) == {"0", "3"}
    assert ids(collection.search("WHERE IS THE CAT")) == ["0"]
    assert set(ids(collection.search("+who cat"))) == {"1", "2"}


@pytest.mark.parametrize(
    ("language", "run", "scattered"),
    [
        ("en", "os.path", "path os x"),
        ("en", "utf-8", "8 utf x"),
        ("zh", "北京天气", "天气，北京很"),
    ],
)
def test_the_exact_sequence_of_a_run_comes_first(make, language, run, scattered):
    crowded = {"title": scattered, "text": f"{scattered} " * 5}
    collection = make(crowded, f"{run} " + "filler " * 200, "other", language=language)
    assert ids(collection.search(run)) == ["1", "0"]


@pytest.mark.parametrize(
    ("language", "word"), [("en", "computer"), ("en", "organization"), ("de", "Häusern")]
)
def test_every_start_of_a_word_finds_it(make, language, word):
    collection = make(word, "zebra", language=language)
    for size in range(1, len(word) + 1):
        assert ids(collection.search(f"{word[:size]}*")) == ["0"]


def test_an_index_page_ranks_below_prose(make):
    entries = "\n".join(f"entry {n}" for n in range(40))
    prose = " ".join(f"Entry {n}." for n in range(60))
    assert ids(make(f"kiwi\n{entries}", f"kiwi {prose}", "pear").search("kiwi")) == ["1", "0"]


def test_expand_finds_documents_in_other_words_but_keeps_exclusions(make):
    collection = make("car engine wheels", "automobile engine wheels", "engine boat", "bread")
    assert ids(collection.search("car")) == ["0"]
    assert ids(collection.search("car", expand=True)) == ["0", "1", "2"]
    assert ids(collection.search("car -boat", expand=True)) == ["0", "1"]


def test_facets_count_documents_with_one_category_or_none(make):
    collection = make(*({"text": "x", "category": c} for c in ("b", "a", "b", None, "gone")))
    collection.delete(4)
    page = collection.search("x", limit=0, category="a")
    assert (page.hits, page.total, [*page.facets.items()]) == ([], 1, [("b", 2), ("a", 1)])
    assert collection.categories() == collection.info()["categories"] == page.facets


@pytest.mark.parametrize(
    "option", [{"limit": -1}, {"offset": "1"}, {"ranking": "best"}, {"reranker": "x"}]
)
def test_a_bad_option_is_named(make, option):
    with pytest.raises(ValueError, match=r"limit|offset|Unknown"):
        make("x").search("x", **option)


def test_rankings_resolve_by_name():
    assert resolve() == resolve("default") == (BlendedTfIdf(), (SmoothedMarkovReranker(),))
    assert resolve("max") == resolve(MaxTfIdf) == resolve("max+markov", None) == (MaxTfIdf(), ())
    assert resolve("Max+Markov") == resolve("max", "markov") == (MaxTfIdf(), (MarkovReranker(),))
    assert resolve("ig", category_field="topic")[0].category_field == "topic"


def test_rankings_load_without_the_rest():
    script = "import sys, whoosh_tfidf.searcher.rankings; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert resolve.__module__ in loaded
    assert not [name for name in loaded if "tfidf.collection" in name or "tfidf.backends" in name]
