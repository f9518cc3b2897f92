"""Indexing: time, peak memory and size beside other engines, growth, and small commits.

Each run is a process of its own, so that its peak memory is its own.
"""

import gzip
import json
import shutil
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from whoosh import analysis, fields, index

from benchmarks.harness import arguments, print_table
from whoosh_tfidf import Collection
from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.writing import bulk_writer

Documents = Iterable[dict[str, str]]
Engine = Callable[[Path, str, Documents], None]

SOGOU_SAMPLE = 4000  # Documents. Whoosh takes minutes for all of them.


class Corpus(NamedTuple):
    name: str
    language: str
    paths: list[Path]
    limit: int | None = None
    copies: int = 1

    def documents(self) -> Iterator[dict[str, str]]:
        for copy in range(self.copies):
            for number, line in enumerate(islice(self._lines(), self.limit)):
                record = json.loads(line)
                yield {"id": f"{copy}-{number}", "body": f"{record['title']}\n{record['text']}"}

    def _lines(self) -> Iterator[bytes]:
        for path in self.paths:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
                yield from lines


class Run(NamedTuple):
    documents: int
    seconds: float
    cpu_seconds: float
    memory_mb: float
    disk_mb: float
    cache_mb: float
    segments: int


def create(folder: Path, text_analyzer: Any) -> index.FileIndex:
    key, body = fields.ID(stored=True, unique=True), fields.TEXT(text_analyzer, stored=True)
    return index.create_in(folder, fields.Schema(id=key, body=body))


def ours(folder: Path, language: str, documents: Documents) -> None:
    with bulk_writer(create(folder, analyzer(language))) as writer:
        for document in documents:
            writer.update_document(**document)


def ours_stemming(folder: Path, _language: str, documents: Documents) -> None:
    with bulk_writer(create(folder, analysis.StemmingAnalyzer())) as writer:
        for document in documents:
            writer.update_document(**document)


def collection(folder: Path, language: str, documents: Documents) -> None:
    """It also indexes unstemmed words, and keeps each word's offset for snippets."""
    with Collection.create(folder, language=language) as site:
        site.add({"id": document["id"], "text": document["body"]} for document in documents)


def ours_again(folder: Path, _language: str, documents: Documents) -> None:
    with bulk_writer(index.open_dir(folder)) as writer:
        for document in documents:
            writer.update_document(**document)


def ours_in_parts(folder: Path, language: str, documents: Documents) -> None:
    ix, waiting = create(folder, analyzer(language)), iter(documents)
    while part := list(islice(waiting, 10_000)):
        writer = bulk_writer(ix)
        for document in part:
            writer.add_document(**document)
        writer.commit(merge=False)


def ours_merging(folder: Path, _language: str, _documents: Documents) -> None:
    bulk_writer(index.open_dir(folder)).commit(optimize=True)


def whoosh(folder: Path, language: str, documents: Documents) -> None:
    """With the same analyzer, so that both writers make the same index."""
    with create(folder, analyzer(language)).writer(limitmb=256) as writer:
        for document in documents:
            writer.add_document(**document)


def bm25s(folder: Path, language: str, documents: Documents) -> None:
    import bm25s
    import Stemmer

    corpus = list(documents)
    texts = [document["body"] for document in corpus]
    if language == "zh":
        texts = list(map(_spaced, texts))
    options = {"stemmer": Stemmer.Stemmer("english")} if language == "en" else {}
    model = bm25s.BM25()
    tokens = bm25s.tokenize(texts, stopwords=None, show_progress=False, **options)
    model.index(tokens, show_progress=False)
    model.save(folder, corpus=corpus, show_progress=False)


def tantivy(folder: Path, language: str, documents: Documents) -> None:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw")
    tokenizer = "en_stem" if language == "en" else "default"
    schema.add_text_field("body", stored=True, tokenizer_name=tokenizer)
    writer = tantivy.Index(schema.build(), str(folder)).writer(heap_size=256_000_000)
    for document in documents:
        body = _spaced(document["body"]) if language == "zh" else document["body"]
        writer.add_document(tantivy.Document(id=document["id"], body=body))
    writer.commit()
    writer.wait_merging_threads()


def _spaced(text: str) -> str:
    """Neither bm25s nor tantivy's Python package finds Chinese words."""
    import rjieba

    return " ".join(rjieba.cut(text))


def _peak_mb() -> float:
    try:
        import resource
    except ImportError:  # Windows.
        return float("nan")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _measure(engine: Engine, folder: Path, corpus: Corpus) -> Run:
    count = 0

    def documents() -> Iterator[dict[str, str]]:
        nonlocal count
        for document in corpus.documents():
            count += 1
            yield document

    if engine in (bm25s, tantivy):
        __import__(engine.__name__)
    started, cpu_started = time.perf_counter(), time.process_time()
    engine(folder, corpus.language, documents())
    seconds = time.perf_counter() - started
    sizes = [(path.suffix, path.stat().st_size / 2**20) for path in folder.iterdir()]
    return Run(
        count,
        seconds,
        time.process_time() - cpu_started,
        _peak_mb(),
        sum(size for _, size in sizes),
        sum(size for suffix, size in sizes if suffix == ".tfidf"),
        sum(suffix == ".seg" for suffix, _ in sizes),
    )


def run(engine: Engine, folder: Path, corpus: Corpus, fresh: bool = True) -> Run:
    if fresh:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure, engine, folder, corpus).result()


def compare(corpus: Corpus, folder: Path, engines: dict[str, Engine]) -> None:
    runs = {name: run(engine, folder, corpus) for name, engine in engines.items()}
    base = runs["bulk_writer"]
    title = f"{corpus.name}, {base.documents:,} documents"
    print_table(
        [title, "Seconds", "Ratio", "CPU seconds", "Peak MB", "Disk MB"],
        [
            [
                name,
                f"{one.seconds:.1f}",
                f"{one.seconds / base.seconds:.2f}",
                f"{one.cpu_seconds:.1f}",
                f"{one.memory_mb:.0f}",
                f"{one.disk_mb:.0f}" + (f" ({one.cache_mb:.0f} in caches)" * bool(one.cache_mb)),
            ]
            for name, one in runs.items()
        ],
    )


def compare_chinese(corpus: Corpus, folder: Path, engines: dict[str, Engine]) -> None:
    compare(corpus, folder, {name: one for name, one in engines.items() if one is not whoosh})
    if whoosh in engines.values():
        limit = min(corpus.limit or SOGOU_SAMPLE, SOGOU_SAMPLE)
        sample = corpus._replace(name=f"{corpus.name} sample", limit=limit)
        compare(sample, folder, {"bulk_writer": ours, "Whoosh": whoosh})


def growth(corpus: Corpus, folder: Path, most: int) -> None:
    rows = []
    for copies in sorted({1, most}):
        one = run(ours, folder, corpus._replace(copies=copies))
        rows.append(
            [
                f"{one.documents:,}",
                f"{one.seconds:.1f}",
                f"{1e6 * one.cpu_seconds / one.documents:.0f}",
                *(f"{one.memory_mb:.0f}", f"{one.disk_mb:.0f}", one.segments),
                f"{statistics.median(_small_commits(folder, corpus)):.1f}",
            ]
        )
    header = ["Documents", "Seconds", "CPU µs each", "Peak MB", "Disk MB", "Segments"]
    print_table([*header, "One-document commit, ms"], rows)


def _small_commits(folder: Path, corpus: Corpus) -> Iterator[float]:
    ix = index.open_dir(folder)
    for document in islice(corpus.documents(), 100):
        started = time.perf_counter()
        with bulk_writer(ix) as writer:
            writer.update_document(**document)
        yield 1e3 * (time.perf_counter() - started)


def upkeep(corpus: Corpus, folder: Path) -> None:
    run(ours_in_parts, folder, corpus)
    steps = {"Merge segments of 10,000": ours_merging, "Replace every document": ours_again}
    runs = {name: run(step, folder, corpus, fresh=False) for name, step in steps.items()}
    print_table(
        [corpus.name, "Seconds", "Peak MB", "Segments after"],
        [[n, f"{r.seconds:.1f}", f"{r.memory_mb:.0f}", r.segments] for n, r in runs.items()],
    )


def main() -> None:
    engines: dict[str, Engine] = {"bulk_writer": ours, "Whoosh": whoosh}
    engines |= {"bm25s": bm25s, "tantivy": tantivy, "Collection": collection}
    parts = ["english", "chinese", "growth", "upkeep"]
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--skip", nargs="+", choices=list(engines)[1:], default=[])
    parser.add_argument("--limit", type=int, help="take only this many documents of each corpus")
    parser.add_argument("--copies", type=int, default=10, help="the largest size under growth")
    options = parser.parse_args()
    engines = {name: engine for name, engine in engines.items() if name not in options.skip}
    english = Corpus("Wikipedia", "en", [options.data / "speed/wiki-en.jsonl.gz"], options.limit)
    sogou = sorted((options.data / "classification/sogou").glob("*.jsonl*"))
    folder = options.work / "indexing"
    if "english" in options.only:
        compare(english, folder, engines | {"bulk_writer, StemmingAnalyzer": ours_stemming})
    if "chinese" in options.only:
        compare_chinese(Corpus("Sogou", "zh", sogou, options.limit), folder, engines)
    if "growth" in options.only:
        growth(english, folder, options.copies)
    if "upkeep" in options.only:
        upkeep(english, folder)
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
