"""nDCG@10 of Collection's rankings and of its peers on nine test collections, with a chart."""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import bm25s
import ir_measures
import tantivy
from whoosh import analysis, fields, index, scoring

import whoosh_tfidf as wt
from benchmarks.harness import arguments, print_table, read_records

# The defaults were chosen by the mean of the first five sets, with the others as a check.
TUNED = ("cacm", "cranfield", "nfcorpus", "npl", "poquad-pl")
CHECKS = ("cisi", "med", "cmrc2018-zh", "xquad-de")
PEERS = ("Whoosh TF_IDF", "Whoosh BM25F", "tantivy", "bm25s")
RANKINGS: dict[str, dict[str, Any]] = {
    **{
        name: {"ranking": name}
        for name in ("length", "cosine", "max", "max+markov", "bm25", "bm25+markov", "blended")
    },
    "default": {},
    "default, expand": {"expand": True},
}
WITH_LABELS = ("max", "ig", "ig-ratio", "ig-cosine", "class", "default")

Ranker = Callable[[str], list[str]]


@dataclass
class TestSet:
    documents: list[dict[str, Any]]
    queries: list[dict[str, Any]]
    grades: dict[str, dict[str, int]]
    language: str

    @classmethod
    def read(cls, folder: Path) -> "TestSet":
        grades: dict[str, dict[str, int]] = defaultdict(dict)
        with (folder / "qrels.tsv").open(encoding="utf-8") as file:
            for query, document, grade in list(csv.reader(file, delimiter="\t"))[1:]:
                grades[query][document] = int(grade)
        records = (read_records(folder / name) for name in ("corpus.jsonl.gz", "queries.jsonl"))
        return cls(*records, grades, folder.name.partition("-")[2] or "en")

    def ndcg(self, rank: Ranker) -> float:
        # Ranks in place of scores, since the evaluator would break ties its own way.
        run = {
            query["id"]: {id: -float(place) for place, id in enumerate(rank(query["text"]))}
            for query in self.queries
        }
        return (ir_measures.nDCG @ 10).calc_aggregate(self.grades, run)


def ours(collection: wt.Collection, **options: Any) -> Ranker:
    return lambda text: [hit.id for hit in collection.search(text, snippets=False, **options)]


def peers(test: TestSet, folder: Path) -> dict[str, Ranker]:
    """All get our stems, with title and text as one field and no stop words in the query."""
    analyzer = wt.analyzer(test.language)
    term, parts = cache(analyzer.term), cache(analyzer.parts)
    ids = [document["id"] for document in test.documents]
    texts = [
        [t for w in analyzer.words(f"{d['title']}\n{d['text']}") for t in (term(w), *parts(w))]
        for d in test.documents
    ]

    def terms(text: str) -> list[str]:
        every = [term(word) for word in analyzer.words(text)]
        return [t for t in every if t not in analyzer.stop_terms] or every

    ix = index.create_in(
        folder, fields.Schema(body=fields.TEXT(analysis.SpaceSeparatedTokenizer()))
    )
    with wt.bulk_writer(ix) as writer:
        for text in texts:
            writer.add_document(body=" ".join(text))

    def whoosh(model: scoring.WeightingModel) -> Ranker:
        searcher = wt.open_searcher(ix, model)  # Whoosh's own scores, without its lost hits.
        return lambda text: [ids[n] for n, _ in searcher.rank(" ".join(terms(text)), "body")]

    builder = tantivy.SchemaBuilder()
    builder.add_text_field("body", tokenizer_name="whitespace")
    builder.add_text_field("id", stored=True, tokenizer_name="raw")
    engine = tantivy.Index(schema := builder.build())
    feeder = engine.writer(200_000_000, 1)
    for id, text in zip(ids, texts, strict=True):
        feeder.add_document(tantivy.Document(id=id, body=" ".join(text)))
    feeder.commit()
    engine.reload()

    def with_tantivy(text: str) -> list[str]:
        words = [tantivy.Query.term_query(schema, "body", t) for t in terms(text)]
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, word) for word in words])
        searcher = engine.searcher()
        return [searcher.doc(address)["id"][0] for _, address in searcher.search(query, 10).hits]

    model = bm25s.BM25(k1=1.2)
    model.index(texts, show_progress=False)

    def with_bm25s(text: str) -> list[str]:
        (numbers,), (scores,) = model.retrieve([terms(text)], k=10, show_progress=False)
        return [ids[number] for number in numbers[scores > 0]]

    rankers = whoosh(scoring.TF_IDF()), whoosh(scoring.BM25F()), with_tantivy, with_bm25s
    return dict(zip(PEERS, rankers, strict=True))


def draw(scores: dict[str, dict[str, float]], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, (left, right) = plt.subplots(1, 2, figsize=(9.5, 4), layout="constrained")
    means = dict(
        sorted(((n, fmean(row.values())) for n, row in scores.items()), key=lambda p: p[1])
    )
    colours = ["#9a9a9a" if name in PEERS else "#2a6fb0" for name in means]
    left.bar_label(left.barh(list(means), list(means.values()), color=colours), fmt=" %.3f")
    left.set(title="Mean nDCG@10 on nine collections (peers in grey)", xlim=(0, 0.72))
    names = list(scores["bm25s"])[::-1]
    for shift, name, colour in ((0.2, "default", "#2a6fb0"), (-0.2, "default, expand", "#e08a2e")):
        gains = [scores[name][test] - scores["bm25s"][test] for test in names]
        right.barh([at + shift for at in range(len(names))], gains, 0.4, color=colour, label=name)
    right.set_yticks(range(len(names)), [f"{n} (check)" if n in CHECKS else n for n in names])
    right.axvline(0, color="black", linewidth=0.8)
    right.set_title("nDCG@10 gained over bm25s")
    right.legend(frameon=False, loc="lower right")
    for axes in (left, right):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--chart", type=Path, default=Path(__file__).parents[1] / "docs/ranking.svg"
    )
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    labelled = []
    for name in (*TUNED, *CHECKS):
        test = TestSet.read(args.data / "retrieval" / name)
        with (
            tempfile.TemporaryDirectory(dir=args.work, ignore_cleanup_errors=True) as folder,
            wt.Collection.create(Path(folder, "ours"), test.language) as collection,
        ):
            collection.add(test.documents)
            rankers = peers(test, Path(folder))
            rankers |= {label: ours(collection, **options) for label, options in RANKINGS.items()}
            for label, ranker in rankers.items():
                scores[label][name] = test.ndcg(ranker)
            if collection.categories():
                row = (test.ndcg(ours(collection, ranking=ranking)) for ranking in WITH_LABELS)
                labelled.append([name, *(f"{score:.3f}" for score in row)])

    def cells(row: dict[str, float]) -> list[str]:
        means = (fmean(row[name] for name in names) for names in (row, TUNED, CHECKS))
        return [f"{score:.3f}" for score in (*means, *row.values())]

    header = ["nDCG@10", "mean", "tuned", "check", *TUNED, *CHECKS]
    print_table(header, ([label, *cells(row)] for label, row in scores.items()))
    print_table(["nDCG@10", *WITH_LABELS], labelled)
    draw(scores, args.chart)


if __name__ == "__main__":
    main()
