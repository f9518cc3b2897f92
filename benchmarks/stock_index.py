"""Relevance and time of each model through `rank`, on indexes made by stock Whoosh."""

import csv
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import ir_measures
from whoosh import analysis, fields, index, scoring

import whoosh_tfidf as wt
from benchmarks.engines import built_once
from benchmarks.harness import arguments, print_table, read_records

PLAIN = {
    "Whoosh `TF_IDF()`": scoring.TF_IDF(),
    "Whoosh `BM25F()`": scoring.BM25F(),
    "`MaxTfIdf()`": wt.MaxTfIdf(),
    "`MaxTfIdf(smoothing=0.4)`": wt.MaxTfIdf(smoothing=0.4),
    '`MaxTfIdf(over="collection")`': wt.MaxTfIdf(over="collection"),
    "`LengthTfIdf()`": wt.LengthTfIdf(),
    "`CosineTfIdf()`": wt.CosineTfIdf(),
    "`Bm25()`": wt.Bm25(),
    "`BlendedTfIdf()`": wt.BlendedTfIdf(),
}
WITH_LABELS = {
    "`MaxTfIdf()`": wt.MaxTfIdf(),
    "`TfIdfIg(field)`": wt.TfIdfIg("category"),
    '`TfIdfIg(field, gain="ratio")`': wt.TfIdfIg("category", gain="ratio"),
    '`TfIdfIg(field, normalize="cosine")`': wt.TfIdfIg("category", normalize="cosine"),
    "`ClassTfIdf(field)`": wt.ClassTfIdf("category"),
}


def measure(folder: Path, work: Path, models: dict[str, Any]) -> None:
    documents = read_records(folder / "corpus.jsonl.gz")

    def build(path: Path) -> None:
        body = fields.TEXT(analysis.StemmingAnalyzer())
        ix = index.create_in(path, fields.Schema(body=body, category=fields.ID(stored=True)))
        with ix.writer() as writer:
            for d in documents:
                writer.add_document(body=f"{d['title']} {d['text']}", category=d.get("category"))

    built_once(work / f"stock-{folder.name}", build)
    ix = index.open_dir(work / f"stock-{folder.name}")
    queries = read_records(folder / "queries.jsonl")
    grades: dict[str, dict[str, int]] = defaultdict(dict)
    with (folder / "qrels.tsv").open() as file:
        for query_id, document_id, grade in list(csv.reader(file, delimiter="\t"))[1:]:
            grades[query_id][document_id] = int(grade)

    def run(model: Any, reranker: Any) -> list[str]:
        wt.prepare(ix, model)
        with wt.open_searcher(ix, model, reranker) as searcher:
            start = time.perf_counter()
            rankings = [searcher.rank(query["text"], "body") for query in queries]
            seconds = (time.perf_counter() - start) / len(queries)
        # Ranks in place of scores, since the evaluator would break ties its own way.
        ranks = {
            query["id"]: {documents[n]["id"]: -float(rank) for rank, (n, _) in enumerate(hits)}
            for query, hits in zip(queries, rankings, strict=True)
        }
        ndcg = (ir_measures.nDCG @ 10).calc_aggregate(grades, ranks)
        return [f"{ndcg:.3f}", f"{seconds * 1e6:.0f}"]

    rows = [[name, *run(m, None), *run(m, wt.MarkovReranker())] for name, m in models.items()]
    print_table([folder.name, "nDCG@10", "µs", "with Markov", "µs"], rows)


def main() -> None:
    args = arguments(__doc__).parse_args()
    measure(args.data / "retrieval/cranfield", args.work, PLAIN)
    measure(args.data / "retrieval/cacm", args.work, WITH_LABELS)


if __name__ == "__main__":
    main()
