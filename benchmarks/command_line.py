"""The command as whole processes: indexing again after one edit, and searching."""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

from whoosh import analysis, fields, index

from benchmarks.harness import arguments, print_table, read_records
from whoosh_tfidf import bulk_writer
from whoosh_tfidf.sources import read

COMMAND = [sys.executable, "-m", "whoosh_tfidf"]
SPEED_FILES = 100
SEARCHES = 20
HTML_QUERIES = [
    f"{verb} {noun}"
    for verb in ("read", "parse", "create", "close", "copy")
    for noun in ("csv file", "date string", "socket connection", "zip archive")
]
# The least that a user of stock Whoosh would write: ten titles, with no snippets or facets.
STOCK_SCRIPT = """
import sys
from whoosh import index, qparser
ix = index.open_dir(sys.argv[1])
parser = qparser.MultifieldParser(["title", "text"], ix.schema, group=qparser.OrGroup)
with ix.searcher() as searcher:
    for hit in searcher.search(parser.parse(sys.argv[2])):
        print(hit["id"], hit.get("title"), hit.score)
"""


def timed(*command: object) -> tuple[float, bytes]:
    # An installed package has its bytecode, which a checkout gets only if it may be written.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    done = subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, env=environment)
    return time.perf_counter() - start, done.stdout


def split_speed_set(data: Path, folder: Path) -> None:
    """Only whole files are read again, so one file of 100,000 records would show nothing."""
    folder.mkdir()
    with gzip.open(data / "speed/wiki-en.jsonl.gz", "rb") as file:
        lines = file.readlines()
    size = -(-len(lines) // SPEED_FILES)
    for number in range(SPEED_FILES):
        (folder / f"{number:03}.jsonl").write_bytes(b"".join(lines[number * size :][:size]))


def indexing(source: Path, target: Path, edited: Path, old: bytes, new: bytes) -> list[str]:
    # A file that was written in the last two seconds is compared by content on the next run.
    time.sleep(2.1)
    command = *COMMAND, "index", target, source, "--json"
    first, report = timed(*command)
    documents, again = json.loads(report)["documents"], []
    for _ in range(3):
        edited.write_bytes(edited.read_bytes().replace(old, new, 1))
        seconds, report = timed(*command)
        assert json.loads(report)["files_read"] == 1
        again.append(seconds)
    after = statistics.median(again)
    return [f"{documents:,}", f"{first:.2f} s", f"{after:.2f} s", f"1/{first / after:.1f}"]


def stock_index(source: Path, folder: Path) -> None:
    """Stock Whoosh's schema and format. `bulk_writer` only saves minutes in writing it."""
    stems = analysis.StemmingAnalyzer()
    schema = fields.Schema(
        id=fields.ID(stored=True),
        title=fields.TEXT(stems, stored=True),
        text=fields.TEXT(stems, stored=True),
    )
    folder.mkdir()
    with bulk_writer(index.create_in(str(folder), schema)) as writer:
        for document, _ in read([source]):
            writer.add_document(**{name: document.get(name, "") for name in schema.names()})


def searching(ours: Path, stock: Path, queries: list[str]) -> list[str]:
    commands = [
        [sys.executable, "-c", STOCK_SCRIPT, stock],
        [*COMMAND, "search", ours, "--"],
        [*COMMAND, "search", stock, "--"],
    ]
    for command in commands:
        timed(*command, "warm up")
    rounds = [[timed(*command, query)[0] for command in commands] for query in queries]
    script, *others = map(statistics.median, zip(*rounds, strict=True))
    return [f"{script * 1000:.0f} ms", *(f"{t * 1000:.0f} ms ({t / script:.2f}x)" for t in others)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("html", type=Path, help="Debian's python3-doc: /usr/share/doc/python3/html")
    given = parser.parse_args()
    work = given.work / "command-line"
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(given.html, work / "html", ignore=shutil.ignore_patterns("_static"))
    split_speed_set(given.data, work / "wiki")
    web = read_records(given.data / "speed/web-queries.jsonl")[:SEARCHES]
    sets = {
        "python3-doc": ("html", "library/json.html", b"</h1>", b"</h1><p>Edited.</p>"),
        "speed set": ("wiki", "050.jsonl", b" the ", b" the edited "),
    }
    indexed, searched = [], []
    for name, (folder, file, old, new) in sets.items():
        source, ours, stock = (work / f"{folder}{end}" for end in ("", ".index", ".whoosh"))
        indexed.append([name, *indexing(source, ours, source / file, old, new)])
        stock_index(source, stock)
        queries = HTML_QUERIES if folder == "html" else [query["text"] for query in web]
        searched.append([name, *searching(ours, stock, queries)])
    print_table(["`index`", "Documents", "First run", "After one edit", "Ratio"], indexed)
    header = ["`search`", "Stock Whoosh script", "Command, its own index", "Command, stock index"]
    print_table(header, searched)


if __name__ == "__main__":
    main()
