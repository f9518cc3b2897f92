"""Every ranking rule of `Collection.search`, against the plain reference."""

from random import Random

import pytest

from tests.collection import reference
from whoosh_tfidf import Collection, MarkovReranker, SmoothedMarkovReranker

COMMON = "cat cats dog fox computer computing company library libraries 8 m".split()
STOP_WORDS = "the to it who a i".split()
RARE = [f"{a}{b}{c}" for a in "bgkpr" for b in ("ol", "un", "ar", "ex") for c in "dkmp"]
STARTS = "ca cat compute computes computi comp library librarie bo a zzz".split()
UNKNOWN = ["zzzzqq", "vanished"]  # Only deleted documents hold the second.

# The options of a search, and the reference's model and re-ranker for them.
RANKINGS = [
    ({}, "blended", reference.SmoothedMarkovReranker()),
    ({"ranking": "blended"}, "blended", None),
    ({"ranking": "bm25"}, "bm25", None),
    ({"ranking": "max+markov"}, "max", reference.MarkovReranker()),
    ({"reranker": MarkovReranker(0.7, 6)}, "blended", reference.MarkovReranker(0.7, 6)),
    (
        {"ranking": "bm25", "reranker": SmoothedMarkovReranker(0.5, 3)},
        "bm25",
        reference.SmoothedMarkovReranker(0.5, 3),
    ),
]


def some_words(random, count, rare=0.3):
    pools = random.choices([COMMON, STOP_WORDS, RARE], [0.7 - rare, 0.3, rare], k=count)
    return [random.choice(pool) for pool in pools]


def listing(random, lines, words, sentences):
    """A text with just so many lines, words and sentence ends, between blank lines."""
    each = some_words(random, words)
    ends = ["." if at < sentences else "" for at in range(lines)]
    return "\n\n".join(" ".join(each[at::lines]) + end for at, end in enumerate(ends))


def document(random, id, text=None):
    size, rare = random.choice([(0, 0), (3, 0), (6, 0.1), (12, 0.2), (12, 0.2), (30, 0.6)])
    return {
        "id": str(id),
        "text": text or " ".join(some_words(random, size, rare)),
        "title": " ".join(some_words(random, random.choice([0, 0, 1, 2, 4]), 0.1)).title(),
        "category": random.sample("abc", random.choice([0, 1, 1, 2])),
    }


class Pair:
    """A collection of several segments, with updates and deletions, and its reference."""

    def __init__(self, path, seed, size, texts=()):
        random, live = Random(seed), {}
        self.collection = Collection.create(path)
        commits = [
            [document(random, id) for id in range(size * 3 // 4)],
            [document(random, f"gone{id}", "vanished cat compute") for id in range(2)]
            + [document(random, f"own{id}", text) for id, text in enumerate(texts)],
            [document(random, id) for id in range(size * 2 // 3, size)],
        ]
        for documents in commits:
            self.collection.add(documents)
            for added in documents:
                live.pop(added["id"], None)
                live[added["id"]] = added
        gone = ["gone0", "gone1", *map(str, random.sample(range(size), size // 12))]
        self.collection.delete(gone)
        self.site = reference.Site([live[id] for id in live if id not in gone])

    def check(self, text, ranking=RANKINGS[0], **options):
        hits, facets = self.site.search(text, *ranking[1:], **options)
        options |= ranking[0]
        asked = text, options
        for offset, limit in (0, 1000), (0, 3), (2, 5):
            page = self.collection.search(text, limit, offset, snippets=False, **options)
            expected = hits[offset : offset + limit]
            assert [hit.id for hit in page] == [id for id, _ in expected], asked
            scores = pytest.approx([score for _, score in expected], rel=1e-9, abs=0)
            assert [hit.score for hit in page] == scores, asked
            assert (page.total, list(page.facets.items())) == (len(hits), facets), asked
        missed = [(d["id"], 0) for d in self.site.documents if d["id"] not in dict(hits)]
        for id, score in hits[:1] + hits[-1:] + missed[:1]:
            explained = self.collection.explain(text, id, **options)
            assert explained.value == pytest.approx(score, rel=1e-9, abs=0), (id, asked)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    pair = Pair(tmp_path_factory.mktemp("small"), 1, 48)
    with pair.collection:
        yield pair


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """More documents match than a re-ranker's window holds."""
    pair = Pair(tmp_path_factory.mktemp("large"), 2, 150)
    with pair.collection:
        yield pair


def typed_words(random, site, count):
    """Often words that follow one another in a title or a text, or from the one into the other."""
    source = random.choice(site.documents)
    words = random.choice([source["title"], f"{source['text']} {source['title']}"]).lower().split()
    if len(words) < count or random.random() < 0.3:
        return [random.choice(UNKNOWN) if w in RARE[:9] else w for w in some_words(random, count)]
    start = random.randint(0, len(words) - count)
    return words[start : start + count]


def plain_query(random, site):
    words = typed_words(random, site, random.randint(1, 6))
    cased = (random.choice([str, str, str, str.title, str.upper])(word) for word in words)
    return "".join(word + random.choice("    .") for word in cased).rstrip(" .")


def operator_query(random, site):
    def clause():
        words = typed_words(random, site, random.randint(2, 3))
        start = random.choice(STARTS)
        bodies = [words[0], ".".join(words), f'"{" ".join(words)}"', f'"{words[0]}"', f"{start}*"]
        body = random.choices([*bodies, f"{words[0]}.{start}*"], [6, 2, 3, 1, 3, 1])[0]
        return (
            random.choice(["", "", "", "", "+", "-"]) + random.choice([*[""] * 5, "title:"]) + body
        )

    clauses = [clause() for _ in range(random.randint(1, 4))]
    return " ".join(clauses) + random.choice(["", "", "", "?", "."])


@pytest.mark.parametrize("query", [plain_query, operator_query])
@pytest.mark.parametrize(("name", "count"), [("small", 120), ("large", 30)])
def test_random_queries_rank_as_the_reference_does(request, query, name, count):
    pair, random = request.getfixturevalue(name), Random(count)
    for _ in range(count):
        pair.check(
            query(random, pair.site),
            random.choice(RANKINGS),
            category=random.choice([None, None, None, None, "a", "b", ["a", "c"], "nowhere"]),
            expand=random.random() < 0.25,
        )


@pytest.mark.parametrize(
    "text",
    [
        *["cat cats dog", "dog dog dog fox", "cat.dog cat.dog fox"],
        *["the", "to the", "the who to it a", "the +cat", "to +the", 'the "cat"', "to the -dog"],
        *["IT cat", "IT CAT", "IT CAT DOG", "cat IT dog fox 8", "The cat", "cat The"],
        *["cat A dog fox", "cat A dog fox 8", "cat I", "cat I dog"],
        *["cat.dog", "cat-dog -fox", "cat.dog fox 8", "cat.dog fox 8 m", "to.the cat"],
    ],
)
def test_repeats_stop_words_names_and_runs_count_as_the_reference_says(small, text):
    small.check(text)


@pytest.mark.parametrize(
    "text",
    [
        *[
            "cat - dog",
            "cat -m",
            "cat --dog",
            "cat -8",
            "cat -8.m",
            "cat -dog-",
            'cat -"8"',
            "cat -title:m",
        ],
        *["*ca* dog", "title: cat", "-cat", "cat -dog fox?", "cat -dog fox 8", "cat -dog fox 8?"],
        *["-dog cat fox 8.", "cat fox 8 -dog.", 'cat -"dog" fox 8?', "cat +8 dog", "cat +8 dog m?"],
        *['"cat dog" fox?', '"cat dog" fox 8?', '"cat dog" "fox 8"?', '+"cat dog" fox 8?'],
        *["dog c* fox", "dog c* fox 8?", "dog ca* fox 8?", "dog fox 8 ca*?"],
    ],
)
def test_punctuation_is_an_operator_only_where_the_reference_says(small, text):
    small.check(text)


@pytest.mark.parametrize("ranking", RANKINGS[::3])
def test_a_reranker_looks_at_a_hundred_hits(large, ranking):
    text = "cat dog fox computer library company"
    assert large.collection.search(text).total > 100
    large.check(text, ranking)


def test_an_exact_sequence_comes_first_under_a_filter_and_with_feedback(large):
    for ranking in RANKINGS:
        large.check("cat.computer", ranking, category="a")
        large.check("cat.cat", ranking, expand=True)


def test_order_counts_for_64_keywords_and_16_runs(tmp_path):
    words = RARE[:70]
    pair = Pair(tmp_path, 3, 12, [" ".join(words), " ".join(words[::-1] * 2)])
    with pair.collection:
        pair.check(" ".join(["zzzzqq", *words]))
        pair.check(".".join(words[:64]))
        pair.check(".".join(words[:65]))
        runs = [f"{a}.{b}" for a, b in zip(words[:40:2], words[1:40:2], strict=True)]
        pair.check(" ".join([f"{words[0]}.zzzzqq", runs[0], *runs]))


def test_a_list_weighs_half_up_to_each_of_its_bounds(tmp_path):
    shapes = [(30, 30, 0), (29, 29, 0), (30, 210, 0), (30, 211, 0), (36, 40, 5), (35, 40, 5)]
    texts = [listing(Random(4), *shape) for shape in shapes]
    assert [reference.is_list(text) for text in texts] == [True, False] * 3
    pair = Pair(tmp_path, 4, 12, texts)
    with pair.collection:
        pair.check(" ".join(COMMON))


def test_feedback_reads_the_first_20_000_characters_of_a_hit(tmp_path):
    pair = Pair(tmp_path, 5, 24, ["kiwi".ljust(19_997) + "fox8 dog", "fox"])
    with pair.collection:
        pair.check("kiwi", expand=True)
