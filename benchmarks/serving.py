"""Requests a second at /api/search, against the same endpoint on stock Whoosh; then an overload;
then a long run while another process commits.

Each server is one worker on 127.0.0.1, and both read the same index.
"""

import json
import multiprocessing
import os
import re
import shutil
import socket
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from itertools import count, cycle, islice, permutations
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route
from whoosh import highlight, index, qparser, sorting

from benchmarks.engines import built_once
from benchmarks.harness import arguments, print_table, read_records
from whoosh_tfidf import Collection, create_app
from whoosh_tfidf.server.running import serve

CONNECTIONS, BURST, SILENT = 4, 48, 1030
MARKER, MARKED = "zzmarker", 5
PROCESSES = multiprocessing.get_context("spawn")


def stock_app(path: Path, suggest: bool = True) -> Starlette:
    """As a careful Whoosh user would write it: BM25F, no stop words, a searcher for each thread."""
    ix, own = index.open_dir(path), threading.local()
    analyzer = ix.schema["text"].analyzer
    parser = qparser.QueryParser("text", ix.schema, plugins=[], group=qparser.OrGroup)
    fragmenter, formatter = highlight.ContextFragmenter(), highlight.HtmlFormatter("mark")

    def search(request: Any) -> JSONResponse:
        searcher = own.searcher = (getattr(own, "searcher", None) or ix.searcher()).refresh()
        words = analyzer.words(request.query_params["q"])
        terms = {w: term for w in words if (term := analyzer.term(w)) not in analyzer.stop_terms}
        facet = sorting.FieldFacet("category", maptype=sorting.Count)
        labelled = any(searcher.lexicon("category"))
        results = searcher.search(parser.parse(" ".join(terms)), groupedby=labelled and facet)
        hits = [
            {
                "id": hit["id"],
                "score": hit.score,
                "title": hit.get("title"),
                "url": hit.get("url"),
                "snippet": highlight.highlight(
                    hit["text"], set(terms.values()), analyzer, fragmenter, formatter, top=1
                ),
            }
            for hit in results
        ]
        unknown = [w for w in terms if suggest and not searcher.doc_frequency("text", terms[w])]
        better = {w: near[0] for w in unknown if (near := searcher.suggest("words", w, limit=1))}
        return JSONResponse(
            {
                "hits": hits,
                "total": len(results),
                "facets": results.groups() if labelled else {},
                "suggestion": " ".join(better.get(w, w) for w in words) if better else None,
            }
        )

    return Starlette(routes=[Route("/api/search", search)])


def stock_app_without_suggestions(path: Path) -> Starlette:
    return stock_app(path, suggest=False)


@contextmanager
def process(target: Callable[..., None], *args: Any) -> Iterator[Any]:
    child = PROCESSES.Process(target=target, args=args)
    child.start()
    try:
        yield child
    finally:
        child.terminate()
        child.join()


@contextmanager
def server(make_app: Callable[[Path], Starlette], path: Path) -> Iterator[tuple[int, int]]:
    """Its port and its worker's process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with process(serve, partial(with_pid, make_app, path), "127.0.0.1", port, 1) as child:
        pid = None
        while child.is_alive() and not pid:
            time.sleep(0.1)
            with suppress(ConnectionError):
                pid = int(get(port, "/pid")[1])
        yield port, pid


def with_pid(make_app: Callable[[Path], Starlette], path: Path) -> Starlette:
    app = make_app(path)
    app.add_route("/pid", lambda request: JSONResponse(os.getpid()))
    return app


def get(port: int, address: str) -> tuple[int, bytes, float]:
    """The status, the body and the seconds taken, on a new connection."""
    start = time.perf_counter()
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", address)
        response = connection.getresponse()
        return response.status, response.read(), time.perf_counter() - start


def load(port: int, queries: Sequence[str], seconds: float) -> list[tuple[str, float, Any]]:
    """(query, seconds, page) until the queries or the time run out. A failure's page is None."""
    waiting, deadline = iter(queries), time.perf_counter() + seconds

    def visitor(_: int) -> list[tuple[str, float, Any]]:
        answers = []
        with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            while (start := time.perf_counter()) < deadline and (text := next(waiting, None)):
                connection.request("GET", f"/api/search?{urlencode({'q': text})}")
                response = connection.getresponse()
                body, took = response.read(), time.perf_counter() - start
                answers.append((text, took, json.loads(body) if response.status == 200 else None))
        return answers

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return [answer for answers in pool.map(visitor, range(CONNECTIONS)) for answer in answers]


def compare(path: Path, name: str, queries: list[str], seconds: float) -> None:
    apps = {
        "whoosh_tfidf": create_app,
        "Whoosh": stock_app,
        "Whoosh, no suggestions": stock_app_without_suggestions,
    }
    rows, ours = [], None
    for label, make_app in apps.items():
        with server(make_app, path) as (port, _):
            load(port, queries[:100], seconds / 4)
            start = time.perf_counter()
            answers = load(port, queries[100:], seconds)
            rate = len(answers) / (time.perf_counter() - start)
        ours = ours or rate
        p50, p99 = np.percentile([took * 1e3 for _, took, _ in answers], [50, 99])
        errors = sum(page is None for *_, page in answers)
        figures = f"{rate:,.1f}", f"{p50:,.1f}", f"{p99:,.1f}", f"{ours / rate:.1f}x"
        rows.append([label, len(answers), errors, *figures])
    print_table([name, "Requests", "Errors", "A second", "p50, ms", "p99, ms", "Ours is"], rows)


def marked(version: int) -> list[dict[str, str]]:
    return [
        {"id": f"{MARKER}{n}", "title": str(version), "text": MARKER, "category": str(version)}
        for n in range(MARKED)
    ]


def keep_committing(path: Path) -> None:
    with Collection.open(path) as collection:
        for version in count(1):
            collection.add(marked(version))
            time.sleep(0.2)


def is_right(text: str, page: dict[str, Any]) -> bool:
    """Every page is full and in order, and the marked documents are all of one commit."""
    hits = page["hits"]
    scores = [round(hit["score"], 6) for hit in hits]
    if len({hit["id"] for hit in hits}) != min(10, page["total"]) or scores != sorted(scores)[::-1]:
        return False
    versions = [hit["title"] for hit in hits]
    return text != MARKER or (versions == [*page["facets"]] * MARKED and page["total"] == MARKED)


def footprint(pid: int) -> list[object]:
    """Private megabytes, open files and mappings, where the system has /proc."""
    folder = Path(f"/proc/{pid}")
    if not folder.exists():
        return ["–"] * 3
    private = int(re.findall(r"RssAnon:\s*(\d+)", (folder / "status").read_text())[0])
    mappings = (folder / "maps").read_text().count("\n")
    return [private // 1024, len(list((folder / "fd").iterdir())), mappings]


def endure(original: Path, queries: list[str], rounds: int, seconds: float) -> None:
    rows, texts = [], cycle(text for query in queries for text in (query, MARKER))
    with tempfile.TemporaryDirectory(dir=original.parent) as scratch:
        path = shutil.copytree(original, Path(scratch) / "index")
        with Collection.open(path) as collection:
            collection.add(marked(0))
        with server(create_app, path) as (port, pid), process(keep_committing, path):
            for turn in range(1, rounds + 1):
                answers = load(port, list(islice(texts, 19_000)), seconds)
                pages = [(text, page) for text, _, page in answers if page]
                commits = {page["hits"][0]["title"] for text, page in pages if text == MARKER}
                faults = len(answers) - len(pages), sum(not is_right(*pair) for pair in pages)
                p99 = f"{np.percentile([took * 1e3 for _, took, _ in answers], 99):.0f}"
                rows.append([turn, len(answers), len(commits), *faults, p99, *footprint(pid)])
    counts = ["Requests", "Commits seen", "Errors", "Wrong pages", "p99, ms"]
    print_table([f"Round of {seconds:g} s", *counts, "Private MB", "Open files", "Mappings"], rows)


def overload(path: Path) -> None:
    """A burst of the costliest allowed queries, and then connections that say nothing."""
    with server(create_app, path) as (port, pid), ThreadPoolExecutor(BURST) as pool:
        addresses = [f"/api/search?q={a}*+{b}*" for a, b in permutations("stacoiwb", 2)]
        get(port, "/api/search?q=zy*")
        megabytes, waits = [footprint(pid)[0]], []
        burst = [pool.submit(get, port, address) for address in addresses[:BURST]]
        while not all(answer.done() for answer in burst):
            waits.append(get(port, "/healthz")[2])
            megabytes.append(footprint(pid)[0])
            time.sleep(0.02)
        statuses = dict(Counter(answer.result()[0] for answer in burst))
        row = [statuses, megabytes[0], max(megabytes), f"{max(waits):.2f}"]
        print_table([f"{BURST} at once", "MB before", "MB at most", "Slowest /healthz, s"], [row])
        with ExitStack() as connections:
            for _ in range(SILENT):
                connections.enter_context(socket.create_connection(("127.0.0.1", port)))
            time.sleep(1)
            row = [SILENT, footprint(pid)[1], f"{get(port, '/healthz')[2] + 1:.1f}"]
        print_table(["Silent connections", "Open files", "Answers again after, s"], [row])


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=12, help="for each load")
    parser.add_argument("--rounds", type=int, default=6, help="of the run with commits")
    args = parser.parse_args()
    data, path = args.data / "speed", args.work / f"serving-{args.documents}"

    def build(folder: Path) -> None:
        with Collection.create(folder) as collection:
            collection.add(read_records(data / "wiki-en.jsonl.gz")[: args.documents])

    built_once(path, build)
    queries = {
        name: [row["text"] for row in read_records(data / f"{name}.jsonl")]
        for name in ("web-queries", "questions")
    }
    for name, texts in queries.items():
        compare(path, name, texts, args.seconds)
    overload(path)
    endure(path, queries["web-queries"], args.rounds, args.seconds)


if __name__ == "__main__":
    main()
