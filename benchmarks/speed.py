"""Time a query, top 10 on one thread, beside Whoosh, tantivy and bm25s."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import geometric_mean
from typing import Any

from whoosh import qparser, query, sorting

from benchmarks import engines
from benchmarks.harness import arguments, print_table, race
from whoosh_tfidf import open_searcher, release

WARM_UP = 190
RANKINGS = ("default", "blended", "max")


def micros(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-4 else f"{seconds * 1e6:.1f}"


def fresh(ix: Any, ranking: str = "blended") -> Any:
    """A searcher that remembers nothing of earlier measurements."""
    release(ix)
    return open_searcher(ix, ranking)


def against_peers(ix: Any, tantivy: Any, bm25s: Any, texts: dict[str, list[str]]) -> None:
    theirs = tantivy.searcher()

    def by_tantivy(text: str) -> object:
        parsed = tantivy.parse_query(" ".join(engines.peer_words(text)), ["body"])
        return theirs.search(parsed, 10, count=False)

    rows = []
    for ranking in RANKINGS:
        for name, items in texts.items():
            ours = fresh(ix, ranking)
            runners = {
                "rank": lambda text, s=ours: s.rank(text, "body"),
                "tantivy": by_tantivy,
                "bm25s": bm25s,
            }
            own, *peers = race(runners, items[:WARM_UP], items[WARM_UP:]).values()
            ratios = [f"{peer / own:.2f}x" for peer in peers]
            rows.append([ranking, name, *map(micros, (own, *peers)), *ratios])
    header = ["Ranking", "Queries", "rank, µs", "tantivy", "bm25s", "Against tantivy", "bm25s"]
    print_table(header, rows)


def with_threads(ix: Any, texts: dict[str, list[str]]) -> None:
    """Each pass takes the same queries, with their terms already read once."""
    rows = []
    for name, items in texts.items():
        searcher, seconds = fresh(ix), []

        def ask(some: list[str], searcher: Any = searcher) -> None:
            for text in some:
                searcher.rank(text, "body")

        ask(items)
        for count in (1, 2):
            with ThreadPoolExecutor(count) as pool:
                start = time.perf_counter()
                list(pool.map(ask, [items[at::count] for at in range(count)]))
                seconds.append((time.perf_counter() - start) / len(items))
        rows.append([name, *map(micros, seconds), f"{seconds[0] / seconds[1]:.2f}x"])
    print_table(["µs a query", "One thread", "Two threads", "Gain"], rows)


def against_whoosh(ix: Any, texts: dict[str, list[str]], sample: int) -> None:
    """Whoosh is slow, so everyone gets a sample of the queries."""
    times = {}
    with ix.searcher() as stock:
        for name, items in texts.items():
            timed = random.Random(0).sample(items[WARM_UP:], sample * (5 if "web" in name else 1))
            parsed = {
                text: query.Or(
                    [
                        query.Term("body", t)
                        for t in ix.schema["body"].process_text(text, mode="query")
                    ]
                )
                for text in items[:WARM_UP] + timed
            }
            times[name] = {}
            runners = {
                "rank": lambda s, text: s.rank(text, "body"),
                "rank with the re-ranker": lambda s, text: s.rank(text, "body"),
                "search()": lambda s, text, parsed=parsed: s.search(parsed[text]),
            }
            for label, run in runners.items():
                ours = fresh(ix, "default" if "re-ranker" in label else "blended")
                times[name] |= race(
                    {label: lambda t, s=ours, run=run: run(s, t)}, items[:WARM_UP], timed
                )
            times[name] |= race(
                {"Whoosh BM25F": lambda t, p=parsed: stock.search(p[t])}, items[:3], timed
            )
    means = {name: geometric_mean(t[name] for t in times.values()) for name in times["questions"]}
    rows = [
        [name, *(micros(t[name]) for t in times.values()), f"{means['Whoosh BM25F'] / mean:,.0f}x"]
        for name, mean in means.items()
    ]
    print_table(["µs", *times, "against Whoosh"], rows)


def kinds_of_query(ix: Any, tantivy: Any, texts: list[str], sample: int) -> None:
    from tantivy import Query

    parser = qparser.QueryParser("body", ix.schema, plugins=None)
    parser.add_plugin(qparser.FuzzyTermPlugin())
    words = [w[:2] for text in texts if len(w := engines.peer_words(text)) > 1 and len(w[0]) > 4]
    words = [pair for pair in words if all(map(str.isalpha, pair))]
    ours, theirs, stock = fresh(ix), tantivy.searcher(), ix.searcher()
    counts = {"c": {"terms": {"field": "category", "size": 20}}}

    def both(text: str) -> tuple[Any, Any]:
        return parser.parse(text), tantivy.parse_query(text, ["body"])

    def any_word(a: str, b: str, _: int) -> tuple[Any, Any]:
        return both(f"{a} OR {b}")

    def fuzzy(a: str, _b: str, _: int) -> tuple[Any, Any]:
        word = parser.parse(a).text
        return query.FuzzyTerm("body", word), Query.fuzzy_term_query(tantivy.schema, "body", word)

    def prefix(a: str, _b: str, _: int) -> tuple[Any, Any]:
        return query.Prefix("body", a[:4]), Query.regex_query(tantivy.schema, "body", f"{a[:4]}.*")

    def filtered(a: str, b: str, n: int) -> tuple[Any, Any]:
        return any_word(a, b, n)[0], both(f"({a} OR {b}) AND category:c{n % 20}")[1]

    kinds = {
        "AND": (lambda a, b, _: both(f"{a} AND {b}"), {}, {}),
        "phrase": (lambda a, b, _: both(f'"{a} {b}"'), {}, {}),
        "prefix": (prefix, {}, {}),
        "fuzzy": (fuzzy, {}, {}),
        "range": (
            lambda _a, _b, n: both(f"year:[{1900 + n % 100} TO {1902 + n % 100 + n % 17}]"),
            {},
            {},
        ),
        "filter": (filtered, {}, {}),
        "facets": (any_word, {"groupedby": "category", "maptype": sorting.Count}, {}),
        "sort": (any_word, {"sortedby": "year"}, {"order_by_field": "year"}),
    }
    rows = []
    for turn, (kind, (make, options, their_options)) in enumerate(kinds.items()):
        cases = []
        for number, pair in enumerate(words[turn :: len(kinds)]):
            allow = (
                {"filter": query.Term("category", f"c{number % 20}")} if kind == "filter" else {}
            )
            cases.append((*make(*pair, number), options | allow))

        def by_tantivy(case: Any, kind: str = kind, options: Any = their_options) -> object:
            facets = kind == "facets" and theirs.aggregate(case[1], counts)
            return theirs.search(case[1], 10, count=False, **options), facets

        def by_whoosh(case: Any) -> object:
            return stock.search(case[0], **case[2])

        runners = {"ours": lambda case: ours.search(case[0], **case[2]), "tantivy": by_tantivy}
        times = race(runners, cases[:50], cases[50:-sample])
        few = race({"ours": runners["ours"], "Whoosh": by_whoosh}, cases[:2], cases[-sample:], 2)
        ratios = f"{times['tantivy'] / times['ours']:.2f}x", f"{few['Whoosh'] / few['ours']:,.0f}x"
        rows.append([kind, *map(micros, times.values()), *ratios])
    print_table(["search(), µs", "Ours", "tantivy", "Against tantivy", "Against Whoosh"], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=engines.CORPUS_SIZE)
    parser.add_argument("--our-analyzer", action="store_true", help="not Whoosh's StemmingAnalyzer")
    parser.add_argument("--churned", action="store_true", help="ten segments, with deletions")
    parser.add_argument("--only", choices=["peers", "threads", "whoosh", "kinds"])
    args = parser.parse_args()
    where = args.data, args.work, args.documents
    ix, _ = engines.whoosh_index(*where, args.our_analyzer)
    if args.churned:
        ix = engines.churned_index(*where)
    tantivy, texts = engines.tantivy_index(*where), engines.query_texts(args.data)
    sample = max(10, min(100, 10_000_000 // args.documents)) // (2 if args.our_analyzer else 1)
    if args.only in (None, "peers"):
        against_peers(ix, tantivy, engines.bm25s_search(*where), texts)
    if args.only in (None, "threads"):
        with_threads(ix, texts)
    if args.only in (None, "whoosh"):
        against_whoosh(ix, texts, sample)
    if args.only in (None, "kinds"):
        kinds_of_query(ix, tantivy, texts["web queries"], sample // 4)


if __name__ == "__main__":
    main()
