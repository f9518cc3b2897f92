"""Compare rankings on queries with relevance judgments, in BEIR's or TREC's formats.

The first ranking is the baseline. Wins, losses and the p-value of a paired
randomisation test are for the first measure.
"""

from pathlib import Path
from typing import Any

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser, ranking_help, whole_number
from whoosh_tfidf.cli.opening import open_index
from whoosh_tfidf.cli.terminal import counted
from whoosh_tfidf.cli.texts import add_encoding
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.evaluation import Comparison, Result, compare, read_qrels, read_queries, write_run
from whoosh_tfidf.evaluation.comparison import Ranker, spelled_as_judged
from whoosh_tfidf.evaluation.measures import MEASURES
from whoosh_tfidf.evaluation.runs import trec_id
from whoosh_tfidf.searcher.rankings import resolve
from whoosh_tfidf.sources import ReadOptions

EXAMPLES = """
whoosh-tfidf evaluate site.index queries.jsonl qrels.tsv
whoosh-tfidf evaluate site.index topics.txt qrels.txt --runs runs/
whoosh-tfidf evaluate site.index q.tsv qrels.txt --ranking bm25,default+expand
"""
_RANKINGS = ("bm25", "max", "blended", "default")
_EXPAND = "+expand"


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("queries", metavar="QUERIES", help="JSON Lines, TREC topics, or lines of an id and a text")
    add("qrels", metavar="QRELS", help="lines of a query's id, a document's id and a grade")
    add(
        "--ranking",
        action="append",
        metavar="NAMES",
        help=f"each {ranking_help()}, and perhaps {_EXPAND} (default: {','.join(_RANKINGS)})",
    )
    add(
        "--measure",
        action="append",
        metavar="NAME",
        help=f"one of ir-measures; repeatable (default: {' '.join(MEASURES)})",
    )
    add(
        "--depth",
        type=whole_number(1),
        default=1000,
        metavar="N",
        help="hits for each query (default: %(default)s)",
    )
    add("--runs", type=Path, metavar="FOLDER", help="write a TREC run file for each ranking")
    parser.add_fields()
    add_encoding(parser)
    parser.add_json()


def run(arguments: Arguments) -> None:
    names = [name.strip() for given in arguments.ranking or _RANKINGS for name in given.split(",")]
    with open_index(arguments) as index:
        rankers = {name: _ranker(index, name, arguments.depth) for name in names}
        options = ReadOptions(index.language, arguments.encoding)
        queries = read_queries(arguments.queries, options)
        qrels = read_qrels(arguments.qrels, options)
        judged = spelled_as_judged(queries, qrels).keys() & qrels
        absent = _absent(index, qrels)
        if arguments.runs:
            arguments.runs.mkdir(parents=True, exist_ok=True)
        with terminal.progress("Searching", len(judged), " queries") as advance:
            measures = arguments.measure or MEASURES
            comparison = compare(rankers, queries, qrels, measures, lambda: advance(1))
    if arguments.runs:
        for result in comparison.results:
            write_run(arguments.runs / f"{result.name}.run", result.run, result.name)
    if arguments.json:
        results = [_record(result) for result in comparison.results]
        terminal.say_json({**vars(comparison), "results": results, "absent": absent})
    else:
        _say(comparison, absent)


def _ranker(index: Collection, name: str, depth: int) -> Ranker:
    ranking = name.removesuffix(_EXPAND)
    resolve(ranking or "?")  # A wrong name is refused before any query runs.

    def rank(text: str) -> list[tuple[str, float]]:
        page = index.search(text, depth, ranking=ranking, snippets=False, expand=ranking != name)
        return [(hit.id, hit.score) for hit in page]

    return rank


def _absent(index: Collection, qrels: dict[str, dict[str, int]]) -> list[str]:
    """The relevant documents that the index lacks."""
    relevant = {id for grades in qrels.values() for id, grade in grades.items() if grade > 0}
    ids = list(index.snapshot().ids())
    known = set(map(trec_id, ids))
    absent = sorted(id for id in relevant if trec_id(id) not in known)
    if not relevant:
        raise InputError("The judgments mark no document as relevant, with a grade of 1 or more.")
    if len(absent) == len(relevant):
        raise InputError(
            f"No relevant document is in the index. The judgments have ids such as {absent[:3]}, "
            f"and the index has {ids[:3]}. Judge by the ids that `search` shows."
        )
    return absent


def _record(result: Result) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if name != "run"}


def _say(comparison: Comparison, absent: list[str]) -> None:
    baseline = comparison.results[0]
    rows = [
        [
            result.name,
            *(f"{mean:.4f}" for mean in result.means.values()),
            *_against_baseline(result),
            f"{result.seconds_per_query * 1000:.2f}",
        ]
        for result in comparison.results
    ]
    header = ["ranking", *baseline.means, "wins", "losses", "p", "ms/query"]
    terminal.say_table(rows, "<".ljust(len(header), ">"), header)
    terminal.say()
    against = f" Wins, losses and p are on {header[1]}, against {baseline.name}."
    terminal.say(f"{counted(len(comparison.queries), 'query')}.{against * (len(rows) > 1)}")
    gaps = {
        "Queries left out for lack of judgments": comparison.unjudged,
        "Judged queries left out for lack of a text": comparison.missing,
        "Relevant documents that are not in the index": absent,
    }
    for what, ids in gaps.items():
        if ids:
            terminal.say(f"{what}: {len(ids):,}, such as {ids[0]}")


def _against_baseline(result: Result) -> list[str]:
    if result.p_value is None:
        return ["", "", ""]
    p_value = "<0.001" if result.p_value < 0.001 else f"{result.p_value:.3f}"
    return [str(result.wins), str(result.losses), p_value]
