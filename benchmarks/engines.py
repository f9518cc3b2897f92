"""The speed corpus in each engine. Indexes are built once and kept in the work folder."""

import json
import re
import shutil
import time
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from whoosh import analysis, fields, index

import whoosh_tfidf
from benchmarks.harness import read_records

CORPUS_SIZE = 100_000
_WORD = re.compile(r"\w\w+")


def documents(data: Path, count: int) -> Iterator[dict[str, Any]]:
    """Past the corpus's own size, each document joins halves of two paragraphs.

    The category and the year are made up, to give filters, facets and sorting something to do.
    """
    records = read_records(data / "speed/wiki-en.jsonl.gz")
    for number in range(count):
        copy, record = number // len(records), records[number % len(records)]
        text = record["text"]
        if copy:
            own, other = (
                text.split(),
                records[(number + copy * 7919) % len(records)]["text"].split(),
            )
            text = " ".join(own[: len(own) // 2] + other[len(other) // 2 :])
        yield {
            "id": str(number),
            "body": f"{record['title']} {text}",
            "category": f"c{zlib.crc32(record['title'].encode()) % 20}",
            "year": 1900 + number * 7919 % 120,
        }


def query_texts(data: Path) -> dict[str, list[str]]:
    files = {"web queries": "web-queries.jsonl", "questions": "questions.jsonl"}
    return {
        name: [r["text"] for r in read_records(data / "speed" / f)] for name, f in files.items()
    }


def peer_words(text: str) -> list[str]:
    """The quickest way in for the peers: one regular expression, and Whoosh's stop list."""
    return [word for word in _WORD.findall(text.lower()) if word not in analysis.STOP_WORDS]


def built_once(folder: Path, build: Callable[[Path], object]) -> float:
    """The seconds that building took, now or in an earlier run."""
    record = folder.with_suffix(".json")
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        start = time.perf_counter()
        build(folder)
        record.write_text(json.dumps(time.perf_counter() - start))
    return json.loads(record.read_text())


def whoosh_index(data: Path, work: Path, count: int, ours: bool = False) -> tuple[Any, float]:
    """With Whoosh's StemmingAnalyzer and, up to the corpus's size, its writer; or with ours."""

    def build(folder: Path) -> None:
        words = whoosh_tfidf.analyzer("en") if ours else analysis.StemmingAnalyzer()
        schema = fields.Schema(
            id=fields.ID(stored=True, unique=True),
            body=fields.TEXT(words, stored=True),
            category=fields.ID(sortable=True),
            year=fields.NUMERIC(sortable=True),
        )
        ix = index.create_in(folder, schema)
        stock = not ours and count <= CORPUS_SIZE
        with ix.writer(limitmb=512) if stock else whoosh_tfidf.bulk_writer(ix) as writer:
            for document in documents(data, count):
                writer.add_document(**document)

    folder = work / f"speed-{'ours' if ours else 'stock'}-{count}"
    seconds = built_once(folder, build)
    return index.open_dir(folder), seconds


def churned_index(data: Path, work: Path, count: int) -> Any:
    """With our analyzer, in ten segments, and with every twentieth document deleted."""

    def build(folder: Path) -> None:
        ix = index.create_in(folder, whoosh_index(data, work, count, ours=True)[0].schema)
        rest = documents(data, count)
        while some := list(islice(rest, count // 10)):
            writer = whoosh_tfidf.bulk_writer(ix)
            for document in some:
                writer.add_document(**document)
            writer.commit(merge=False)
        writer = whoosh_tfidf.bulk_writer(ix)
        for docnum in range(0, count, 20):
            writer.delete_document(docnum)
        writer.commit(merge=False)

    built_once(work / f"speed-churned-{count}", build)
    return index.open_dir(work / f"speed-churned-{count}")


def tantivy_index(data: Path, work: Path, count: int) -> Any:
    import tantivy

    def build(folder: Path) -> None:
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("body", stored=True, tokenizer_name="en_stem")
        schema.add_text_field("category", fast=True, tokenizer_name="raw")
        schema.add_unsigned_field("year", indexed=True, fast=True)
        writer = tantivy.Index(schema.build(), str(folder)).writer(2_000_000_000, 1)
        for values in documents(data, count):
            document = tantivy.Document(body=values["body"], category=values["category"])
            document.add_unsigned("year", values["year"])
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()

    built_once(work / f"speed-tantivy-{count}", build)
    return tantivy.Index.open(str(work / f"speed-tantivy-{count}"))


def bm25s_search(data: Path, work: Path, count: int) -> Callable[[str], object]:
    import bm25s
    import Stemmer

    stemmer = Stemmer.Stemmer("english")

    def build(folder: Path) -> None:
        texts = [document["body"] for document in documents(data, count)]
        model = bm25s.BM25(backend="numba")
        tokens = bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)
        model.index(tokens, show_progress=False)
        model.save(folder, show_progress=False)

    built_once(work / f"speed-bm25s-{count}", build)
    model = bm25s.BM25.load(work / f"speed-bm25s-{count}", show_progress=False)
    assert model.backend == "numba"

    def search(text: str) -> object:
        tokens = stemmer.stemWords(peer_words(text))
        return tokens and model.retrieve([tokens], k=10, show_progress=False, n_threads=1)

    return search
