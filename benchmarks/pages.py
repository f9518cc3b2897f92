"""The time for a full page of results, and for a spelling suggestion.

A page is 10 hits with their stored fields and snippets, the total, and the category counts.
"""

import random
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tantivy
from whoosh import qparser, sorting

import whoosh_tfidf as wt
from benchmarks.engines import built_once, peer_words, query_texts
from benchmarks.harness import arguments, print_table, race, read_records
from whoosh_tfidf.sources import read

WHOOSH_QUERIES = 20  # Whoosh takes up to seconds a page, so it runs a sample against ours.
Documents = Callable[[], list[dict[str, Any]]]
Engine = Callable[[str], object]


def paragraphs(data: Path) -> list[dict[str, Any]]:
    """The category is made up, to give the facets something to count."""
    records = read_records(data / "speed/wiki-en.jsonl.gz")
    return [r | {"category": f"c{zlib.crc32(r['title'].encode()) % 20}"} for r in records]


def web_pages(folder: Path) -> list[dict[str, Any]]:
    return [document for document, _ in read([folder]) if document["id"].endswith(".html")]


def passages(documents: list[dict[str, Any]], count: int) -> list[str]:
    """Queries of one to four neighbouring words from the documents themselves."""
    chance, found = random.Random(1), {}
    while len(found) < count:
        if words := peer_words(chance.choice(documents)["text"][:20_000]):
            start = chance.randrange(len(words))
            found[" ".join(words[start : start + chance.randint(1, 4)])] = None
    return list(found)


def our_collection(folder: Path, documents: Documents) -> wt.Collection:
    built_once(folder, lambda path: wt.Collection.create(path).add(documents()))
    return wt.Collection.open(folder)


def our_page(collection: wt.Collection) -> Engine:
    def page(text: str) -> object:
        found = collection.search(text)
        return found.total, found.facets, [(h.id, h.title, h.snippet.html) for h in found]

    return page


def tantivy_page(folder: Path, documents: Documents) -> Engine:
    def build(path: Path) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("id", stored=True, tokenizer_name="raw")
        builder.add_text_field("title", stored=True, tokenizer_name="en_stem")
        builder.add_text_field("text", stored=True, tokenizer_name="en_stem")
        builder.add_text_field("category", stored=True, fast=True, tokenizer_name="raw")
        writer = tantivy.Index(builder.build(), str(path)).writer(2_000_000_000, 1)
        for d in documents():
            values = {name: d[name] for name in ("id", "title", "text", "category") if name in d}
            writer.add_document(tantivy.Document(**values))
        writer.commit()
        writer.wait_merging_threads()

    built_once(folder, build)
    engine = tantivy.Index.open(str(folder))
    facets = {"category": {"terms": {"field": "category", "size": 100}}}

    def page(text: str) -> object:
        searcher = engine.searcher()
        query = engine.parse_query(" ".join(peer_words(text)), ["title", "text"])
        found = searcher.search(query, 10, count=True)
        snippet = tantivy.SnippetGenerator.create(searcher, query, engine.schema, "text")
        hits = [searcher.doc(address) for _, address in found.hits]
        shown = [(h["id"], h["title"], snippet.snippet_from_doc(h).to_html()) for h in hits]
        return found.count, searcher.aggregate(query, facets), shown

    return page


def whoosh_page(searcher: Any) -> Engine:
    """Stock Whoosh on the collection's own folder, with a searcher that stays open."""
    parser = qparser.MultifieldParser(["title", "text"], searcher.schema, group=qparser.OrGroup)

    def page(text: str) -> object:
        query = parser.parse(" ".join(peer_words(text)))
        found = searcher.search(query, limit=10, groupedby="category", maptype=sorting.Count)
        shown = [(h["id"], h.get("title"), h.highlights("text", top=1)) for h in found[:10]]
        return len(found), found.groups(), shown

    return page


def misspellings(collection: wt.Collection, texts: list[str], count: int) -> dict[str, str]:
    """Known words, each under a typo of one edit that is no word."""
    chance, typos = random.Random(2), {}
    words = sorted({w for text in texts for w in peer_words(text) if len(w) > 4 and w.isalpha()})
    for word in chance.sample(words, len(words)):
        at, letter = chance.randrange(1, len(word) - 1), chance.choice("aeilnorst")
        middle = chance.choice([word[at + 1], letter + word[at + 1], word[at + 1] + word[at]])
        typo = word[:at] + middle + word[at + 2 :]
        if collection.search(word, 0).total and not collection.search(typo, 0).total:
            typos[typo] = word
        if len(typos) == count:
            break
    return typos


def measure(name: str, work: Path, documents: Documents, queries: dict[str, list[str]]) -> None:
    collection = our_collection(work / f"pages-ours-{name}", documents)
    ours, rival = our_page(collection), tantivy_page(work / f"pages-tantivy-{name}", documents)
    rows = []
    with collection.index.searcher() as stock:
        for label, texts in queries.items():
            texts = [text for text in dict.fromkeys(texts) if peer_words(text)][:4_000]
            sample, rest = texts[:WHOOSH_QUERIES], texts[WHOOSH_QUERIES:]
            warm_up, timed = rest[::2], rest[1::2]
            fast = race({"ours": ours, "tantivy": rival}, warm_up, timed)
            slow = race({"ours": ours, "Whoosh": whoosh_page(stock)}, warm_up[:2], sample)
            rows.append([f"page, {label}", *_cells(fast, "tantivy"), *_cells(slow, "Whoosh")[1:]])
        typos = misspellings(collection, [t for texts in queries.values() for t in texts], 11)
        correctors = {
            "ours": lambda typo: collection.search(typo).suggestion,
            "Whoosh": lambda typo: stock.suggest("words", typo, limit=1),
        }
        own, *others = _cells(race(correctors, [*typos][:1], [*typos][1:]), "Whoosh")
        rows.append(["suggestion", own, "", "", *others])
    print_table([f"{name}, µs", "Collection", "tantivy", "ratio", "Whoosh", "ratio"], rows)


def _cells(seconds: dict[str, float], peer: str) -> list[str]:
    ours, theirs = seconds["ours"], seconds[peer]
    return [f"{ours * 1e6:,.0f}", f"{theirs * 1e6:,.0f}", f"{theirs / ours:.1f}x"]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--html", type=Path, help="a folder of web pages, such as Python's manual")
    args = parser.parse_args()
    if args.html:
        pages = web_pages(args.html)
        measure("html", args.work, lambda: pages, {"1 to 4 words": passages(pages, 430)})
    measure("wikipedia", args.work, lambda: paragraphs(args.data), query_texts(args.data))


if __name__ == "__main__":
    main()
