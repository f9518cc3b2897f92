"""Filters, sorts, facets and restrictions through the command and HTTP, on Debian's packages.

DATA is a file with the output of `apt-cache dumpavail`.
"""

import csv
import shutil
import statistics
from collections.abc import Callable
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.requests import Request

from benchmarks.catalogue import FACETS, FIELDS, Asked, packages, requests
from benchmarks.command_line import COMMAND, timed
from benchmarks.harness import arguments, print_table, race
from benchmarks.pages import passages
from benchmarks.serving import server
from whoosh_tfidf import create_app
from whoosh_tfidf.cli.declaring import spelled

PROCESSES, REQUESTS = 15, 220

Options = list[tuple[str, str]]


def filters(asked: Asked) -> Options:
    sizes = f"size>={asked.least}", f"size<={asked.greatest}"
    return [("where", each) for each in (f"architecture={asked.architecture}", *sizes)]


def everything(asked: Asked) -> Options:
    return [*filters(asked), ("sort", "-installed"), *(("facet", name) for name in FACETS)]


# Each gives the query and the options.
PAGES: dict[str, Callable[[Asked], tuple[str, Options]]] = {
    "A query": lambda asked: (asked.text, []),
    "With two filters": lambda asked: (asked.text, filters(asked)),
    "With a sort and two facets too": lambda asked: (asked.text, everything(asked)),
    "The same with no query": lambda asked: ("", everything(asked)),
    "No query, and a facet of sizes": lambda asked: ("", [("facet", "size")]),
}


def indexing(documents: list[dict[str, Any]], work: Path) -> Path:
    with (work / "packages.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, list(documents[0]))
        table.writeheader()
        table.writerows(row | {"tags": ", ".join(row["tags"])} for row in documents)
    declared = [f"--field={name}:{spelled(kind)}" for name, kind in FIELDS.items()]
    runs = {"plain": [], "typed": [*declared, "--list-column=tags"]}
    seconds = [timed(*COMMAND, "index", work / run, file.name, *runs[run])[0] for run in runs]
    row = [f"{len(documents):,}", *(f"{each:.1f} s" for each in seconds)]
    print_table(["Rows", "`index`", f"With {len(declared)} fields"], [row])
    return work / "typed"


def by_command(index: Path, searches: list[Asked]) -> list[float]:
    def seconds(text: str, options: Options) -> float:
        given = [f"--{name}={value}" for name, value in options]
        return timed(*COMMAND, "search", index, *given, "--", text)[0]

    rounds = [[seconds(*page(asked)) for page in PAGES.values()] for asked in searches]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def public_app(path: Path) -> Starlette:
    return create_app(path, fields=FIELDS)


def restricted_app(path: Path) -> Starlette:
    def own_packages(request: Request) -> dict[str, Any]:
        return {"installed": {"gte": int(request.headers["user"])}}

    return create_app(path, fields=FIELDS, restrict=own_packages)


def by_http(port: int, searches: list[Asked], users: int) -> list[float]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        turns = count()

        def fetch(page: Callable[[Asked], tuple[str, Options]], asked: Asked) -> None:
            text, options = page(asked)
            user = {"user": str(next(turns) % users)}
            connection.request(
                "GET", f"/api/search?{urlencode([('q', text), *options])}", None, user
            )
            response = connection.getresponse()
            assert response.read() and response.status == 200

        runners = {name: partial(fetch, page) for name, page in PAGES.items()}
        return list(race(runners, searches[:20], searches[20:], 10).values())


def main() -> None:
    given = arguments(__doc__).parse_args()
    work = given.work / "catalogue-front"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    documents = list(packages(given.data, 1))
    index, searches = indexing(documents, work), requests(passages(documents, REQUESTS))
    columns = {"Command": by_command(index, searches[:PROCESSES])}
    with server(public_app, index) as (port, _):
        columns["HTTP"] = by_http(port, searches, 1)
    with server(restricted_app, index) as (port, _):
        columns["Restricted, 10 users"] = by_http(port, searches, 10)
        columns["1,000 users"] = by_http(port, searches, 1000)
    cells = [[f"{seconds * 1e3:.1f}" for seconds in column] for column in columns.values()]
    print_table(["Milliseconds", *columns], zip(PAGES, *cells, strict=True))


if __name__ == "__main__":
    main()
