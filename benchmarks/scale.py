"""Every feature of a Collection as it grows, and the main ones through each other interface.

A cell is milliseconds: the first call, and then the median of further calls, each with an input
of its own. One new process runs each column from the top down, on a copy of the collection.
"""

import json
import os
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPConnection
from itertools import chain, islice, product
from pathlib import Path
from string import ascii_lowercase
from typing import Any
from urllib.parse import urlencode

from whoosh import qparser

from benchmarks.command_line import COMMAND, timed
from benchmarks.engines import built_once, documents, peer_words, query_texts
from benchmarks.harness import arguments, print_table
from benchmarks.serving import PROCESSES, server
from whoosh_tfidf import Collection, LimitError, analyzer, bulk_writer, create_app, set_cache_size
from whoosh_tfidf.backends.folder.documents import to_fields
from whoosh_tfidf.query.fields import Fields

CALLS, SECONDS = 30, 0.3  # For one cell, after its first call.
COMMON = ["the", "of", "and", "in", "to", "a", "was", "is", "for", "as", "on", "by"]

Document = dict[str, Any]
Features = Mapping[str, Callable[[Any], object]]


def paragraphs(data: Path, count: int) -> Iterator[Document]:
    for row in documents(data, count):
        title = " ".join(row["body"].split(maxsplit=3)[:3])
        yield {"id": row["id"], "title": title, "text": row["body"], "category": row["category"]}


def books(data: Path) -> Iterator[Document]:
    rows = list(paragraphs(data, 100_000))
    for number in range(50):
        pages = rows[number * 2_000 : (number + 1) * 2_000]
        yield pages[0] | {"id": str(number), "text": "\n".join(page["text"] for page in pages)}


def finely_labelled(data: Path) -> Iterator[Document]:
    return (row | {"category": f"c{int(row['id']) // 100}"} for row in paragraphs(data, 100_000))


# The name of a column: its folder, its documents, and the number of segments to force.
SHAPES: dict[str, tuple[str, Callable[[Path], Iterable[Document]], int]] = {
    "1,000": ("1000", partial(paragraphs, count=1_000), 0),
    "100,000": ("100000", partial(paragraphs, count=100_000), 0),
    "1,000,000": ("1000000", partial(paragraphs, count=1_000_000), 0),
    "50 books": ("books", books, 0),
    "1,000 categories": ("categories", finely_labelled, 0),
    "50 segments": ("segments", partial(paragraphs, count=100_000), 50),
}


def build(data: Path, shape: str, folder: Path) -> None:
    _, rows_of, segments = SHAPES[shape]
    with Collection.create(folder) as site:
        if not segments:
            site.add(rows_of(data))
            return
        rows = list(rows_of(data))
        for part in range(segments):  # A Collection's own commits would merge them.
            with bulk_writer(site.index) as writer:
                for row in rows[part::segments]:
                    writer.add_document(**to_fields(row, analyzer(site.language), Fields({})))
                writer.commit(merge=False)


def cell(run: Callable[[Any], object], inputs: Iterable[Any]) -> str:
    spent: list[float] = []
    refused = 0
    for item in islice(inputs, CALLS + 1):
        start = time.perf_counter()
        try:
            run(item)
        except LimitError:
            refused += 1
        spent.append(time.perf_counter() - start)
        if sum(spent[1:]) > SECONDS:
            break
    return figures(spent) + (" refused" if refused else "")


def figures(seconds: Sequence[float]) -> str:
    shown = [seconds[0], statistics.median(seconds[1:])] if seconds[1:] else seconds
    return " / ".join(f"{each * 1e3:,.{int(each < 0.01)}f}" for each in shown)


def cells(features: Features, inputs: Iterator[Any]) -> dict[str, str]:
    return {name: cell(run, inputs) for name, run in features.items()}


def queries(data: Path) -> Iterator[list[str]]:
    texts = dict.fromkeys(chain(*query_texts(data).values()))
    return (words for text in texts if len(words := peer_words(text)) > 1)


def searching(site: Collection) -> Features:
    def search(pattern: str, **options: Any) -> Callable[[list[str]], object]:
        return lambda words: site.search(pattern.format(*words, all=" ".join(words)), **options)

    return {
        "words": search("{all}"),
        '`"a phrase"`': search('"{0} {1}"'),
        '`"of the word"`': search('"of the {0}"'),
        "`+must -not`": search("+{0} -{1}"),
        "`prefix*`": search("{0} {1:.3}*"),
        "`title:word`": search("title:{0} {1}"),
        "category filter": search("{all}", category="c3"),
        "offset 10,000": search("{all} first new time", offset=10_000),
        "`expand`": search("{all}", expand=True),
        "ranking `ig`": search("{all}", ranking="ig"),
        "ranking `class`": search("{all}", ranking="class"),
        "ranking `cosine`": search("{all}", ranking="cosine"),
        "suggestion": lambda words: site.search(f"{words[0]}qz", limit=0).suggestion,
        "`complete`": lambda words: site.complete(words[0][:2]),
        "search, and `explain` the best": lambda words: [
            site.explain(" ".join(words), hit.id) for hit in site.search(" ".join(words), 1)
        ],
    }


def costliest_queries(site: Collection, prose: str) -> dict[str, str]:
    texts = {
        "1,900 words of prose": " ".join(re.findall("[a-z]+", prose.lower())[:1_900]),
        "1 one-letter prefix": "s*",
        "16 hyphenated stop words": " ".join(f"{a}-{b}" for a, b in product(COMMON[:4], repeat=2)),
        "16 one-letter prefixes": " ".join(f"{letter}*" for letter in ascii_lowercase[:16]),
        "a phrase of 280 stop words": '"' + "the of " * 140 + '"',
        "128 phrases of stop words": " ".join(
            f'"{a} {b}"' for a, b in islice(product(COMMON, COMMON), 128)
        ),
    }
    return {name: cell(site.search, [text]) for name, text in texts.items()}


def mining(site: Collection, texts: list[str]) -> dict[str, str]:
    by_id = {"`similar`": site.similar, "`keywords`": site.keywords}
    by_text: Features = {
        "`similarity`": lambda text: site.similarity(text, texts[0]),
        "`classify`": site.classify,
    }
    return (
        {name: cell(run, map(str, range(50))) for name, run in by_id.items()}
        | cells(by_text, iter(texts))
        | {"`category_keywords`": cell(site.category_keywords, [10])}
    )


def changing(site: Collection, texts: list[str], words: Iterator[list[str]]) -> dict[str, str]:
    steps: Features = {
        "`add` one document": lambda n: site.add({"id": f"new{n}", "text": texts[n]}),
        "search after it": lambda _: site.search(" ".join(next(words))),
        "`delete` one document": site.delete,
        "search after that": lambda _: site.search(" ".join(next(words))),
    }
    spent = defaultdict(list)
    for number, (name, step) in product(range(4), steps.items()):
        start = time.perf_counter()
        step(number)
        spent[name].append(time.perf_counter() - start)
    return {name: figures(seconds) for name, seconds in spent.items()} | {
        "`similar` after a commit": cell(site.similar, [texts[0]]),
        "`classify` after a commit": cell(site.classify, [texts[1]]),
    }


def through_whoosh(site: Collection, words: Iterator[list[str]]) -> dict[str, str]:
    parser = qparser.QueryParser("text", site.index.schema, group=qparser.OrGroup)

    def search(words: list[str], **options: Any) -> object:
        with site.searcher() as searcher:
            return [hit["id"] for hit in searcher.search(parser.parse(" ".join(words)), **options)]

    grouped = partial(search, groupedby="category")
    return cells({"Whoosh API: search": search, "Whoosh API: grouped": grouped}, words)


def through_http(path: Path, words: Iterator[list[str]]) -> dict[str, str]:
    with server(create_app, path) as (port, _), closing(HTTPConnection("127.0.0.1", port)) as http:

        def get(endpoint: str, text: str) -> None:
            http.request("GET", f"/api/{endpoint}?{urlencode({'q': text})}")
            answer = json.load(http.getresponse())
            assert "error" not in answer, answer

        endpoints = "search", "complete", "similar"
        return cells(
            {f"HTTP: {name}": partial(get, name) for name in endpoints}, map(" ".join, words)
        )


def through_command(path: Path, words: Iterator[list[str]]) -> dict[str, str]:
    source = path.with_name("new.txt")
    source.write_text("One more document.")
    commands = {
        "search": [" ".join(next(words))],
        "similar": ["--text", " ".join(next(words))],
        "index": [source],
    }
    return {
        f"command: {name}": figures([timed(*COMMAND, name, path, *rest)[0]])
        for name, rest in commands.items()
    }


def in_process(data: Path, path: Path, megabytes: float | None, every: bool) -> dict[str, str]:
    """Searches alone, or `every` feature."""
    if megabytes:
        set_cache_size(megabytes)
    words, texts = queries(data), query_texts(data)["questions"]
    with Collection.open(path) as site:
        if not every:
            asked = {"a question": cell(site.search, reversed(texts))}
            return asked | cells(searching(site), words) | through_whoosh(site, words)
        passages = [" ".join(texts[at : at + 8]) for at in range(0, 800, 8)]
        costly = costliest_queries(site, " ".join(texts[1_000:]))
        return costly | mining(site, passages) | changing(site, passages, words)


def watched(name: str, *args: Any) -> dict[str, str]:
    """`in_process` in a new process, with its peak private memory where the system has /proc."""
    with ProcessPoolExecutor(1, PROCESSES) as pool:
        status, peak = Path(f"/proc/{pool.submit(os.getpid).result()}/status"), 0
        job = pool.submit(in_process, *args)
        while wait([job], 0.01).not_done:
            with suppress(OSError, IndexError):
                peak = max(peak, int(re.findall(r"RssAnon:\s*(\d+)", status.read_text())[0]))
        return job.result() | {name: f"{peak // 1024:,}" if peak else "–"}


def column(data: Path, work: Path, shape: str, megabytes: float | None) -> list[dict[str, str]]:
    folder = work / f"scale-{SHAPES[shape][0]}"
    seconds = built_once(folder, partial(build, data, shape))
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        # Links do for a copy, as a commit changes no file.
        path = shutil.copytree(folder, Path(scratch) / "index", copy_function=os.link)
        with Collection.open(path) as site:
            info = site.info()
        size = {
            "words": f"{info['words']:,}",
            "segments": str(info["segments"]),
            "on disk, MB": f"{info['bytes'] / 2**20:,.0f}",
            "building, s": f"{seconds:,.1f}",
        }
        words = queries(data)
        searches = watched("peak private memory, MB", data, path, megabytes, False)
        others = through_http(path, words)
        rest = watched("peak private memory, MB", data, path, megabytes, True)
        return [size, searches, rest, others | through_command(path, words)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=[*SHAPES], help="columns")
    parser.add_argument("--cache", type=float, help="megabytes for set_cache_size")
    args = parser.parse_args()
    columns = [column(args.data, args.work, shape, args.cache) for shape in args.only]
    titles = "Size", "Searching, ms", "The rest, ms", "Other interfaces, ms"
    for title, *parts in zip(titles, *columns, strict=True):
        print_table(
            [title, *args.only], ([row, *(part[row] for part in parts)] for row in parts[0])
        )


if __name__ == "__main__":
    main()
