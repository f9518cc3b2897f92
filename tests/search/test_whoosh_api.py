"""Where stock Whoosh is right, existing code gets the same answers."""

import json
import random
from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from whoosh import analysis, collectors, fields, highlight, qparser, scoring, sorting
from whoosh import query as q
from whoosh.searching import Searcher

from tests.indexes import index_of
from whoosh_tfidf import LimitError, MarkovReranker, MaxTfIdf, TfIdfIg, open_searcher, with_ranking

WORDS = "render rendered rendering table tables chair stone river bread music quartet".split()
START = datetime(2020, 1, 1)
river, stone, bread = (q.Term("body", word) for word in ("river", "stone", "bread"))


@pytest.fixture(scope="module")
def ix():
    rng = random.Random(1)
    schema = fields.Schema(
        body=fields.TEXT(stored=True, chars=True, vector=True),
        tags=fields.KEYWORD(stored=True),
        kind=fields.ID(stored=True),
        name=fields.ID(sortable=True),
        count=fields.NUMERIC(sortable=True, stored=True),
        ratio=fields.NUMERIC(float),
        price=fields.NUMERIC(Decimal, decimal_places=2),
        day=fields.DATETIME(sortable=True),
        sold=fields.BOOLEAN,
        note=fields.STORED,
    )
    documents = [
        {
            "body": " ".join(rng.choices(WORDS, k=rng.randint(1, 30))),
            "tags": " ".join(rng.sample("pqrs", rng.randint(1, 2))),
            "kind": "part" if number % 4 else "whole",
            "name": rng.choice(WORDS),
            "count": rng.randint(-50, 50),
            "ratio": rng.uniform(-1, 1),
            "price": Decimal(rng.randint(100, 999)) / 100,
            "day": START + timedelta(days=rng.randint(0, 90)),
            "sold": rng.random() < 0.5,
            "_boost": rng.choice([1.0, 1.0, 1.7]),
        }
        for number in range(60)
    ]
    return index_of(documents[:40], documents[40:], fields=schema)


@pytest.fixture
def both(ix):
    with open_searcher(ix, scoring.BM25F()) as ours, ix.searcher() as stock:
        yield ours, stock


class OddDocuments(q.Term):
    def matcher(self, searcher, context=None):
        from whoosh.matching import ListMatcher

        return ListMatcher(list(range(1, searcher.doc_count_all(), 2)), all_weights=2.0)


@pytest.mark.parametrize(
    "tree",
    [
        q.Variations("body", "render"),
        q.FuzzyTerm("body", "tabel", maxdist=2),
        q.Phrase("body", ["river", "stone", "bread"], slop=3),
        q.NumericRange("count", -10, None, startexcl=True),
        q.NumericRange("ratio", -0.5, 0.25),
        q.NumericRange("price", Decimal("2.50"), Decimal("6.00")),
        q.DateRange("day", START + timedelta(days=9), START + timedelta(days=40), endexcl=True),
        q.Term("sold", True),
        q.Term("count", "no number"),
        q.Term("missing", "river"),
        q.NullQuery,
        q.SpanNear2([river, stone], slop=2, ordered=False),
        q.AndNot(q.SpanFirst(river, limit=9), q.Term("kind", "none")),
        q.Sequence([river, q.Prefix("body", "rend")]),
        q.NestedParent(q.Term("kind", "whole"), q.And([river, q.Term("kind", "part")])),
        OddDocuments("body", "x") & river,
    ],
    ids=repr,
)
def test_queries_match_the_same_documents(both, tree):
    ours, stock = (searcher.search(tree, limit=None) for searcher in both)
    assert ours.docs() == stock.docs()


def test_numeric_bounds_may_be_fractions_or_out_of_range(both):
    counts = {n: fields["count"] for n, fields in both[1].iter_docs()}
    for low, high in [(-3.5, 20.5), (-(10**20), 0), (5, 10**20), (10**20, None)]:
        expected = {n for n, c in counts.items() if low <= c and (high is None or c <= high)}
        assert both[0].search(q.NumericRange("count", low, high)).docs() == expected


@pytest.mark.parametrize(
    "model",
    [
        scoring.BM25F(B=0.4, K1=2),
        scoring.TF_IDF(),
        scoring.Frequency(),
        scoring.PL2(),
        scoring.ReverseWeighting(scoring.TF_IDF()),
        scoring.FunctionWeighting(lambda s, f, t, matcher: len(matcher.value()) + matcher.id()),
        scoring.MultiWeighting(scoring.PL2(), tags=MaxTfIdf()),
    ],
)
def test_other_models_give_their_own_scores(ix, model):
    with open_searcher(ix, model) as ours, ix.searcher(weighting=model) as stock:
        for tree in (river | stone, river & q.Term("tags", "p"), q.SpanFirst(river, 5)):
            expected = dict(stock.search(tree, limit=None).items())
            assert dict(ours.search(tree, limit=None).items()) == pytest.approx(expected)
            best = sorted(expected.values(), reverse=True)[:3]
            assert [hit.score for hit in ours.search(tree, limit=3)] == pytest.approx(best)


FACETS = [
    "name",
    "kind",
    "tags",
    "count",
    "day",
    "ratio",
    "sold",
    sorting.FieldFacet("name", reverse=True),
    sorting.MultiFacet(["kind", "count"]),
    sorting.RangeFacet("count", -50, 60, 25),
    sorting.DateRangeFacet("day", START, START + timedelta(days=99), timedelta(days=30)),
    sorting.QueryFacet({"b": bread, "a": stone}, other="c"),
    sorting.StoredFieldFacet("tags"),
    sorting.FunctionFacet(lambda searcher, docnum: docnum % 7),
    sorting.TranslateFacet(abs, sorting.FieldFacet("count")),
]
OVERLAPPING = [
    sorting.FieldFacet("tags", allow_overlap=True),
    sorting.FieldFacet("count", allow_overlap=True),
    sorting.StoredFieldFacet("tags", allow_overlap=True),
    sorting.QueryFacet({"b": bread, "a": stone}, allow_overlap=True),
]


@pytest.mark.parametrize("facet", [*FACETS, sorting.FieldFacet("count", reverse=True)])
@pytest.mark.parametrize("reverse", [False, True])
def test_sorting_gives_the_same_order(both, facet, reverse):
    ours, stock = (s.search(river, sortedby=facet, reverse=reverse, limit=15) for s in both)
    assert [hit.docnum for hit in ours] == [hit.docnum for hit in stock]
    assert len(ours) == len(stock)


class Everything(sorting.OrderedList):
    pass


@pytest.mark.parametrize("facet", FACETS + OVERLAPPING)
def test_grouping_gives_the_same_groups(both, facet):
    for maptype in (None, sorting.Count, sorting.Best, sorting.UnorderedList, Everything):
        ours, stock = (s.search(river, groupedby=facet, maptype=maptype) for s in both)
        assert ours.groups() == stock.groups()


@pytest.mark.parametrize(
    "options",
    [
        {"collapse": "name", "collapse_limit": 2},
        {"collapse": "name", "collapse_order": "count"},
        {"collapse": "name", "sortedby": "day"},
        {"filter": {1, 2, 3, 41, 50}, "mask": stone},
        {"scored": False},
    ],
)
def test_options_give_the_same_hits(both, options):
    ours, stock = (searcher.search(river, limit=None, **options) for searcher in both)
    assert [hit.docnum for hit in ours] == [hit.docnum for hit in stock]


@pytest.mark.parametrize("fragmenter", [highlight.ContextFragmenter, highlight.PinpointFragmenter])
def test_hits_have_the_same_terms_highlights_and_relatives(both, fragmenter):
    ours, stock = (s.search(river | q.Prefix("body", "tab"), terms=True, limit=None) for s in both)
    ours.fragmenter = stock.fragmenter = fragmenter()
    ours.formatter = stock.formatter = highlight.UppercaseFormatter()
    assert ours.matched_terms() == stock.matched_terms()
    theirs = {hit.docnum: hit for hit in stock}
    for hit in ours[:5]:
        twin = theirs[hit.docnum]
        assert sorted(hit.matched_terms()) == sorted(twin.matched_terms())
        assert hit.highlights("body", top=99) == twin.highlights("body", top=99) != ""
        assert (hit.fields(), hit["name"]) == (twin.fields(), twin["name"])
    similar = [dict(searcher.more_like(3, "body", top=60).items()) for searcher in both]
    assert similar[0] == pytest.approx(similar[1])


def test_results_combine(both):
    def combined(searcher, method):
        results = searcher.search(river, limit=None).copy()
        getattr(results, method)(searcher.search(stone, limit=None))
        return [hit.docnum for hit in results], results.docs()

    for method in ("extend", "filter", "upgrade", "upgrade_and_extend"):
        assert combined(both[0], method) == combined(both[1], method)
    assert list(both[0].documents(kind="whole", sold=True)) == list(
        both[1].documents(kind="whole", sold=True)
    )


@pytest.mark.parametrize(
    "inner", [lambda s: s.collector(limit=None), lambda s: collectors.UnlimitedCollector()]
)
def test_a_custom_collector_sees_scores_terms_and_spans(both, inner):
    class Recorder(collectors.WrappingCollector):
        def collect(self, docnum):
            matcher = self.child.matcher
            seen.append(
                (
                    self.offset + docnum,
                    round(matcher.score(), 5),
                    matcher.spans(),
                    sorted(matcher.matching_terms()),
                )
            )
            return self.child.collect(docnum) if docnum % 2 else 0

    records = []
    for searcher in both:
        seen, collector = [], collectors.TermsCollector(Recorder(inner(searcher)))
        searcher.search_with_collector(river | stone, collector)
        results = collector.results()
        records.append((seen, [hit.docnum for hit in results], results.matched_terms(), results.q))
    assert records[0] == records[1]


def test_an_explanation_prints_its_statistics_and_transitions(ix):
    with open_searcher(ix, TfIdfIg("kind"), MarkovReranker()) as searcher:
        tree = q.Or([river, stone], boost=2)
        explanation = searcher.explain(tree, searcher.search(tree)[0].docnum)
    for part in ("tf", "max_tf", "idf", "gain", "boost", "body:river → body:stone", "transitions"):
        assert f"  {part}" in str(explanation)
    assert json.loads(json.dumps(explanation.as_dict()))["value"] == explanation.value


def test_with_ranking_gives_our_searcher_and_leaves_the_index_alone(ix):
    ranked = with_ranking(ix, MaxTfIdf(), MarkovReranker())
    with ranked.searcher() as searcher, open_searcher(ix, MaxTfIdf(), MarkovReranker()) as direct:
        assert searcher.rank("river stone", "body") == direct.rank("river stone", "body")
        assert isinstance(searcher, Searcher)
    with ix.searcher() as stock:
        assert type(stock) is Searcher


@pytest.mark.parametrize(
    "words",
    [
        analysis.StemmingAnalyzer(),
        analysis.StandardAnalyzer(maxsize=5) | analysis.CharsetFilter({ord("é"): "e"}),
        analysis.LanguageAnalyzer("de"),
        analysis.FancyAnalyzer(),
        analysis.RegexAnalyzer(r"(\w)(\w)"),
        analysis.NgramWordAnalyzer(2, 3),
    ],
)
def test_rank_analyses_text_as_its_field_does(words):
    text = "The Häuser, a café and os.path: rendering WiFi rendering 3.14"
    schema = fields.Schema(body=fields.TEXT(words))
    with open_searcher(index_of([text, *text.split()], fields=schema)) as searcher:
        terms = [q.Term("body", term) for term in schema["body"].process_text(text, mode="query")]
        expected = dict(searcher.search(q.Or(terms), limit=20).items())
        assert dict(searcher.rank(text, "body", 20)) == pytest.approx(expected) != {}


def test_nothing_to_find_gives_no_hits(ix):
    with open_searcher(ix, reranker=MarkovReranker()) as searcher:
        for text, field in [
            ("", "body"),
            ("the ...", "body"),
            ("zz yy", "body"),
            ("x", "count"),
            ("\ud800", "kind"),
        ]:
            assert searcher.rank(text, field) == []
    empty = index_of(fields=ix.schema)
    with open_searcher(empty, TfIdfIg("kind", normalize="cosine"), MarkovReranker()) as searcher:
        assert searcher.rank("river stone", "body") == []
        for text in ("river stone", "*", "NOT a*", '"river stone"', "count:[1 TO 2]"):
            parsed = qparser.QueryParser("body", ix.schema).parse(text)
            results = searcher.search(parsed, sortedby="count", groupedby="name", collapse="kind")
            assert (len(results), results.groups()) == (0, {})


def nested(depth):
    return q.And([nested(depth - 1)]) if depth else river


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda s: s.rank("x", "topic"), ValueError, "No field 'topic'.*body, count"),
        (lambda s: s.rank("x", "note"), ValueError, "not indexed"),
        (lambda s: s.rank("x", "body", 0), ValueError, "limit must be"),
        (lambda s: s.rank(river, "body"), TypeError, "plain text"),
        (lambda s: s.rank("x " * 500_001, "body"), LimitError, "characters"),
        (lambda s: s.search("river"), TypeError, "Expected a Whoosh query"),
        (lambda s: s.search(river, limit=-1), ValueError, "limit must be"),
        (lambda s: s.search(river, sortedby="topic"), KeyError, "No field 'topic'"),
        (lambda s: s.search(river, filter="x"), TypeError, "filter or mask"),
        (lambda s: s.search(q.Phrase("tags", ["p", "q"])), q.QueryError, "no positions"),
        (lambda s: s.search(q.Regex("body", "(")), q.QueryError, "not a valid pattern"),
        (lambda s: s.search(river.with_boost(float("nan"))), ValueError, "finite"),
        (lambda s: s.search(nested(101)), LimitError, "nested"),
        (lambda s: s.search(q.Or([river] * 100_001)), LimitError, "clauses"),
        (lambda s: s.explain(river, 60), ValueError, "No document 60"),
        (lambda s: s.close() or s.rank("x", "body"), ValueError, "closed"),
        (lambda s: s.close() or s.search(river), ValueError, "closed"),
        (lambda s: open_searcher(s._ix, 25), ValueError, "ranking must be"),
        (lambda s: open_searcher(s._ix, reranker=True), ValueError, "Unknown re-ranker"),
        (lambda s: open_searcher("folder"), TypeError, "Whoosh index"),
    ],
)
def test_a_mistake_names_its_cause(ix, call, error, cause):
    with open_searcher(ix) as searcher, pytest.raises(error, match=cause):
        call(searcher)


def test_too_many_expansions_are_refused(both, monkeypatch):
    monkeypatch.setattr("whoosh_tfidf.engine.expansion.MAX_EXPANSIONS", 2)
    with pytest.raises(LimitError, match="stands for 3 terms"):
        both[0].search(q.Prefix("body", "rend"))
