"""Filtered, sorted and counted pages of Debian's package catalogue, beside tantivy.

DATA is a file with the output of `apt-cache dumpavail`.
"""

import random
import re
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tantivy
from tantivy import Occur, Query

import whoosh_tfidf as wt
from benchmarks.engines import built_once, peer_words
from benchmarks.harness import arguments, print_table, race
from benchmarks.pages import passages

FIELDS = {
    "name": wt.Text(weight=5),
    "architecture": str,
    "section": str,
    "tags": str,
    "size": int,
    "installed": int,
}
FACETS = ["section", "tags"]
QUERIES, ROUNDS = 600, 15
_LINE = re.compile(r"^(\S+): (.*)", re.MULTILINE)


class Asked(NamedTuple):
    text: str
    architecture: str
    least: int
    greatest: int

    @property
    def where(self) -> dict[str, Any]:
        sizes = {"gte": self.least, "lte": self.greatest}
        return {"architecture": self.architecture, "size": sizes}


def packages(path: Path, copies: int) -> Iterator[dict[str, Any]]:
    """Each further copy has names and sizes of its own."""
    stanzas = path.read_text("utf-8").replace("\n ", " ").split("\n\n")
    entries = [dict(_LINE.findall(stanza)) for stanza in stanzas]
    entries = [entry for entry in entries if "Size" in entry]
    for copy in range(copies):
        for number, entry in enumerate(entries):
            yield {
                "id": f"{copy}-{number}",
                "name": entry["Package"] + (f"-{copy}" if copy else ""),
                "text": entry["Description"],
                "architecture": entry["Architecture"],
                "section": entry["Section"],
                "tags": entry.get("Tag", "").replace(",", " ").split(),
                "size": int(entry["Size"]) + copy,
                "installed": int(entry.get("Installed-Size", 0)) + copy,
            }


def our_page(shop: wt.Collection, asked: Asked, **options: Any) -> tuple[int, object, object]:
    page = shop.search(asked.text, **options)
    hits = [(hit.fields["name"], hit.snippet.html) for hit in page]
    return page.total, hits, [page.facet(name) for name in options.get("facets", ())]


def tantivy_page(folder: Path, documents: Callable[[], Iterator[Any]]) -> Callable[..., Any]:
    def build(path: Path) -> None:
        builder = tantivy.SchemaBuilder()
        for name in ("name", "text"):
            builder.add_text_field(name, stored=True, tokenizer_name="en_stem")
        for name in ("id", "architecture", *FACETS):
            builder.add_text_field(name, stored=True, fast=name != "id", tokenizer_name="raw")
        for name in ("size", "installed"):
            builder.add_integer_field(name, stored=True, indexed=True, fast=True)
        writer = tantivy.Index(builder.build(), str(path)).writer(1_000_000_000, 1)
        for document in documents():
            writer.add_document(tantivy.Document(**document))
        writer.commit()
        writer.wait_merging_threads()

    built_once(folder, build)
    engine = tantivy.Index.open(str(folder))
    schema = engine.schema

    def page(asked: Asked, values: int = 1000) -> tuple[int, object, object]:
        parts = [
            Query.term_query(schema, "architecture", asked.architecture),
            Query.range_query(schema, "size", tantivy.FieldType.Integer, *asked[2:]),
        ]
        if asked.text:
            parts.append(engine.parse_query(asked.text, ["name", "text"]))
        query, searcher = Query.boolean_query([(Occur.Must, p) for p in parts]), engine.searcher()
        found = searcher.search(query, 10, count=True, order_by_field="installed")
        snippet = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
        documents = [searcher.doc(address) for _, address in found.hits]
        hits = [(d["name"], snippet.snippet_from_doc(d).to_html()) for d in documents]
        facets = {name: {"terms": {"field": name, "size": values}} for name in FACETS}
        return found.count, hits, searcher.aggregate(query, facets)

    return page


def requests(texts: list[str]) -> list[Asked]:
    """No two have the same range, so no cache of filters could help."""
    chance = random.Random(3)
    return [
        Asked(
            " ".join(peer_words(text)),
            chance.choice(["all", "amd64"]),
            chance.randrange(50_000),
            chance.randrange(100_000, 5_000_000),
        )
        for text in texts
    ]


def measure(data: Path, work: Path, copies: int) -> dict[str, str]:
    documents, folder = partial(packages, data, copies), work / f"catalogue-ours-{copies}"
    built_once(folder, lambda path: wt.Collection.create(path, fields=FIELDS).add(documents()))
    shop = wt.Collection.open(folder)
    rival = tantivy_page(work / f"catalogue-tantivy-{copies}", documents)
    searches = requests(passages(list(packages(data, 1)), QUERIES))
    browses = [asked._replace(text="") for asked in searches]

    def full(asked: Asked) -> tuple[int, object, object]:
        return our_page(shop, asked, where=asked.where, sort="-installed", facets=FACETS)

    tracemalloc.start()
    assert all(full(asked)[0] == rival(asked)[0] for asked in browses[:5])
    full(searches[0])
    memory = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    cells = {"documents": f"{len(shop):,}"}
    for name, asked in (("search", searches), ("browse", browses)):
        rivals = {"tantivy": rival, "tantivy, 10 values a facet": partial(rival, values=10)}
        took = race({"ours": full} | rivals, asked[::2], asked[1::2], ROUNDS)
        cells[f"{name} page"] = f"{took['ours'] * 1e6:,.0f}"
        cells |= {f"{name}: {peer}": _beside(took[peer], took["ours"]) for peer in rivals}
    view = shop.restricted({"architecture": "all"})
    plain = {"plain search": partial(our_page, shop)}
    for runners in (
        {"with two filters": lambda asked: our_page(shop, asked, where=asked.where)},
        {"in a recent view": partial(our_page, view)},
        {"in a new view": lambda asked: our_page(shop.restricted(asked.where), asked)},
    ):
        took = race(plain | runners, searches, searches, ROUNDS)
        cells |= {name: _beside(took[name], took["plain search"]) for name in runners}
    return cells | {"peak memory of the first pages, MB": f"{memory / 1e6:,.1f}"}


def _beside(seconds: float, base: float) -> str:
    return f"{seconds * 1e6:,.0f} ({seconds / base:.2f}x)"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--copies", type=int, nargs="+", default=[1, 10], help="sizes to try")
    args = parser.parse_args()
    columns = [measure(args.data, args.work, copies) for copies in args.copies]
    header, *rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(header, rows)


if __name__ == "__main__":
    main()
