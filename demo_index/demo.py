"""Index a small corpus with stock Whoosh, and show how each ranking changes the order.

The corpus was written for this demo, and its categories are model-labelled.
"""

import json
from itertools import zip_longest
from pathlib import Path

from whoosh import analysis, fields, index

from whoosh_tfidf import MarkovReranker, MaxTfIdf, TfIdfIg, open_searcher

HERE = Path(__file__).parent
RANKINGS = {
    "TF·IDF": (MaxTfIdf(), None),
    "TF·IDF·IG": (TfIdfIg("category"), None),
    "TF·IDF + keyword order": (MaxTfIdf(), MarkovReranker()),
}
QUERIES = {
    "quick bake": '"bake" marks a category and "quick" does not, so information gain favours food.',
    "string to int": "Only keyword order can tell this query from the next.",
    "int to string": "The same words the other way round.",
}


def build_index(folder: Path) -> index.Index:
    folder.mkdir(exist_ok=True)
    schema = fields.Schema(
        title=fields.STORED,
        category=fields.ID(stored=True),
        text=fields.TEXT(analysis.StemmingAnalyzer()),
    )
    ix = index.create_in(folder, schema)
    with ix.writer() as writer, (HERE / "corpus.jsonl").open(encoding="utf-8") as lines:
        for line in lines:
            writer.add_document(**json.loads(line))
    return ix


def best_titles(ix: index.Index, ranking: str, text: str) -> list[str]:
    with open_searcher(ix, *RANKINGS[ranking]) as searcher:
        hits = searcher.rank(text, "text", limit=3)
        return [f"{score:.3f} {searcher.stored_fields(docnum)['title']}" for docnum, score in hits]


def main() -> None:
    ix = build_index(HERE / "index")
    for text, remark in QUERIES.items():
        print(f"\n> {text}\n{remark}\n")
        columns = [[name, *best_titles(ix, name, text)] for name in RANKINGS]
        for row in zip_longest(*columns, fillvalue=""):
            print("  " + "".join(cell.ljust(26) for cell in row).rstrip())


if __name__ == "__main__":
    main()
