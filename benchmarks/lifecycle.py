"""The costs around a search: preparing, starting, opening, commits and memory."""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from whoosh import analysis, fields, index

import whoosh_tfidf as wt
from benchmarks import engines
from benchmarks.harness import arguments, print_table

START = """
import sys
from whoosh import index, qparser
{imports}
ix = index.open_dir(sys.argv[1])
with {searcher} as searcher:
    parser = qparser.QueryParser("body", searcher.schema, group=qparser.OrGroup)
    print(searcher.search(parser.parse("history of the roman empire"))[0]["id"])
"""
STOCK = START.format(imports="", searcher="ix.searcher()")
OURS = START.format(imports="from whoosh_tfidf import open_searcher", searcher="open_searcher(ix)")


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def preparing_short_documents(data: Path, folder: Path, count: int) -> tuple[float, float]:
    """Seconds to prepare, and for Whoosh to write, documents of a dozen words."""
    texts = [" ".join(one["body"].split()[:12]) for one in engines.documents(data, count)]
    folder.mkdir()
    key, body = fields.ID(stored=True), fields.TEXT(analysis.StemmingAnalyzer(), stored=True)
    ix = index.create_in(folder, fields.Schema(id=key, body=body))

    def write() -> None:
        with ix.writer() as writer:
            for number, text in enumerate(texts):
                writer.add_document(id=str(number), body=text)

    writing = seconds(write)
    preparing = seconds(lambda: wt.prepare(ix))
    wt.release(ix)
    return preparing, writing


def start_up(folder: Path) -> tuple[float, float]:
    def run(script: str) -> float:
        command = [sys.executable, "-c", script, folder]
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

    pairs = [(run(OURS), run(STOCK)) for _ in range(9)]
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def after_commit(ix: index.Index, model: wt.Weighting) -> float:
    def search() -> None:
        with wt.open_searcher(ix, model) as searcher:
            searcher.rank("history of the roman empire", "body")

    times = []
    for number in range(5):
        search()
        writer = ix.writer()
        writer.update_document(
            id=str(number), body="A new history of Rome.", category="c1", year=2000
        )
        writer.commit(merge=False)
        times.append(seconds(search))
    return statistics.median(times)


def peak_megabytes(ix: index.Index) -> float:
    """All that Python and numpy allocate, over queries that draw on the whole vocabulary."""
    wt.release(ix)
    tracemalloc.start()
    with wt.open_searcher(ix, reranker=wt.MarkovReranker()) as searcher:
        field = searcher.statistics.field("body")
        terms, rng = field.vocabulary, random.Random(0)
        weights = (field.posting_counts(terms) ** 0.5).cumsum().tolist()
        for _ in range(50_000):
            chosen = rng.choices(range(len(terms)), cum_weights=weights, k=4)
            searcher.rank(" ".join(terms[number].decode() for number in chosen), "body")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=engines.CORPUS_SIZE)
    args = parser.parse_args()
    original, writing = engines.whoosh_index(args.data, args.work, args.documents)
    with tempfile.TemporaryDirectory(dir=args.work) as temporary:
        folder = Path(temporary, "index")
        shutil.copytree(original.storage.folder, folder, ignore=shutil.ignore_patterns("*.tfidf"))
        ix = index.open_dir(folder)
        preparing = seconds(lambda: wt.prepare(ix))
        short = preparing_short_documents(args.data, Path(temporary, "short"), args.documents)
        ours, stock = start_up(folder)
        opening = seconds(lambda: [wt.open_searcher(ix).close() for _ in range(1000)]) / 1000
        stock_opening = seconds(lambda: [ix.searcher().close() for _ in range(10)]) / 10
        megabytes = peak_megabytes(ix)
        rows = [
            [
                "`prepare`",
                f"{preparing:.2f} s",
                f"1/{writing / preparing:.1f} of writing ({writing:.1f} s)",
            ],
            [
                "`prepare`, documents of 12 words",
                f"{short[0]:.2f} s",
                f"1/{short[1] / short[0]:.1f} of writing ({short[1]:.1f} s)",
            ],
            [
                "New process to first hit",
                f"{ours * 1e3:.0f} ms",
                f"{ours / stock:.2f}x stock Whoosh",
            ],
            [
                "Opening a searcher",
                f"{opening * 1e6:.0f} µs",
                f"1/{stock_opening / opening:,.0f} of stock Whoosh",
            ],
            ["Peak allocated over 50,000 random queries", f"{megabytes:.0f} MB", ""],
        ]
        for model in (
            wt.MaxTfIdf(),
            wt.CosineTfIdf(),
            wt.TfIdfIg("category"),
            wt.TfIdfIg("category", normalize="cosine"),
        ):
            first = after_commit(ix, model)
            name = type(model).__name__ + (
                " with cosine" if getattr(model, "normalize", "") == "cosine" else ""
            )
            rows.append(
                [
                    f"First search after a commit, {name}",
                    f"{first * 1e3:.1f} ms",
                    f"1/{preparing / first:,.0f} of `prepare`",
                ]
            )
        wt.release(ix)
    print_table([f"{args.documents:,} documents", "Measured", "Ratio"], rows)


if __name__ == "__main__":
    main()
