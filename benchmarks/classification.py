"""Classification and nearest documents against scikit-learn, and the papers' experiments."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from shutil import rmtree
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.svm import LinearSVC

from benchmarks.harness import arguments, print_table, read_records
from whoosh_tfidf import Collection, CosineTfIdf, TfIdfIg, Weighting, analyzer, prepare
from whoosh_tfidf.backends.folder.documents import indexed_text
from whoosh_tfidf.index.postings import Postings, idf
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.markov_classifier import MarkovClassifier
from whoosh_tfidf.mining.similarity import blend
from whoosh_tfidf.mining.texts import Texts, divided

LANGUAGES = {"sogou": "zh", "bbc": "en", "agnews": "en"}
FEW = 300
TURNS = {"sogou": 1, "bbc": 5, "agnews": 5}  # Short runs are noisy, so their best time counts.
NEIGHBOURS, PROBES = 15, 500
# Zhou, Yu and Guo (2015): accuracy and F1 of their baseline, and then of their method.
PUBLISHED = {
    0.5: ("0.67 / –", "0.76 / –"),
    0.7: ("0.785 / 0.774", "0.836 / 0.825"),
    0.85: ("0.854 / –", "0.856 / –"),
}


class Split(NamedTuple):
    texts: list[str]
    labels: list[str]

    @classmethod
    def read(cls, path: Path) -> "Split":
        records = read_records(path)
        texts = [indexed_text(record["title"], record["text"]) for record in records]
        return cls(texts, [record["category"] for record in records])

    def sample(self, size: int) -> "Split":
        chosen = random.Random(0).sample(range(len(self.texts)), size)
        return Split([self.texts[at] for at in chosen], [self.labels[at] for at in chosen])

    def accuracy(self, guesses: Sequence[str]) -> float:
        return float(accuracy_score(self.labels, guesses))

    def grades(self, guesses: Sequence[str]) -> str:
        macro_f1 = f1_score(self.labels, guesses, average="macro")
        return f"{self.accuracy(guesses):.3f} / {macro_f1:.3f}"


def build(path: Path, language: str, train: Split) -> Collection:
    rmtree(path, ignore_errors=True)
    site = Collection.create(path, language)
    rows = enumerate(zip(*train, strict=True))
    site.add({"id": at, "text": text, "category": label} for at, (text, label) in rows)
    prepare(site.index)
    return site


def tokenizer(language: str) -> Callable[[str], list[str]]:
    """The terms that the index holds for a text, with each distinct word analysed once."""
    stems = analyzer(language)
    terms = cache(lambda word: (stems.term(word), *stems.parts(word)))
    return lambda text: list(chain.from_iterable(map(terms, stems.words(text))))


def linear_svc(language: str, train: Split, test: Split) -> tuple[list[str], float]:
    """Its guesses, and its time. Like the index, it has the training texts' terms already."""
    known = list(map(tokenizer(language), train.texts))
    start = time.perf_counter()
    vectorizer = TfidfVectorizer(analyzer=lambda terms: terms, sublinear_tf=True)
    model = LinearSVC().fit(vectorizer.fit_transform(known), train.labels)
    guesses = model.predict(vectorizer.transform(map(tokenizer(language), test.texts)))
    return guesses.tolist(), time.perf_counter() - start


def classified(site: Collection, test: Split, method: str | None) -> tuple[list[str], float]:
    """The time includes all that is derived from the index: none of it is kept beforehand."""
    site.snapshot().statistics.memo.clear()
    start = time.perf_counter()
    guesses = [ranked[0][0] for ranked in site.classify_many(test.texts, method)]
    return guesses, time.perf_counter() - start


def purity(site: Collection, train: Split) -> float:
    """The share of documents' nearest neighbours that are in their category."""
    ids = random.Random(0).sample(range(len(train.labels)), PROBES)
    near = ((id, hit) for id in ids for hit in site.similar(id, limit=NEIGHBOURS))
    return sum(hit.categories == [train.labels[id]] for id, hit in near) / (PROBES * NEIGHBOURS)


def nearest_centroid(corpus: Corpus, texts: Texts, model: Weighting) -> list[str]:
    """Classify by the cosine to the mean of each category's vectors under a ranking model."""
    labels, lengths = corpus.labels, np.zeros(corpus.field.index.size)
    for _, postings in corpus.field.batches():
        np.add.at(lengths, postings.docnums, model.weights(postings) ** 2)

    def unit_weights(postings: Postings) -> Any:
        return divided(model.weights(postings), np.sqrt(lengths[postings.docnums]))

    squares = np.zeros(len(labels.names))
    for _, postings in corpus.field.batches():
        _, label, means = labels.class_means(postings, unit_weights(postings))
        np.add.at(squares, label, means**2)
    table, factors = np.zeros((len(squares), len(texts.terms))), np.zeros(len(texts.terms))
    for some, postings in corpus.field.batches(texts.terms):
        term, label, means = labels.class_means(postings, unit_weights(postings))
        table[label, some.start + term] = means / np.sqrt(squares[label])
        factors[some][postings.owners] = model.weights(postings) / postings.tf
    return best_of(corpus, texts.matrix(texts.tf * factors[texts.columns]) @ table.T)


def best_of(corpus: Corpus, scores: Any) -> list[str]:
    return [corpus.labels.names[code] for code in scores.argmax(1)]


def gain_experiment(site: Collection, test: Split) -> None:
    corpus = site.snapshot().miner().corpus
    texts = Texts(corpus, test.texts)
    models = {
        "TF·IDF": CosineTfIdf(),
        "TF·IDF·IG": TfIdfIg("category", normalize="cosine"),
        "TF·IDF · gain ratio": TfIdfIg("category", "ratio", "cosine"),
    }
    print_table(
        ["Nearest centroid on sogou", "Accuracy / macro-F1"],
        [(name, test.grades(nearest_centroid(corpus, texts, m))) for name, m in models.items()],
    )


def order_experiment(work: Path, train: Split, test: Split) -> None:
    """Each text keeps the top share of its distinct keywords by tf · IDF, in text order."""
    stems = analyzer("zh")
    # As codes, the keywords go into an index just as they are, without being cut again.
    codes: dict[str, str] = {}

    @cache
    def code(word: str) -> str | None:
        term = stems.term(word)
        return None if term in stems.stop_terms else codes.setdefault(term, f"k{len(codes)}")

    chains = [list(filter(None, map(code, stems.words(t)))) for t in train.texts + test.texts]
    size = len(train.texts)
    dfs = Counter(chain.from_iterable(map(set, chains[:size])))
    idfs = {keyword: float(idf(size, dfs[keyword] or 1)) for keyword in codes.values()}

    def by_weight(keywords: Iterable[str]) -> list[str]:
        tfs = Counter(keywords)
        return sorted(tfs, key=lambda keyword: -tfs[keyword] * idfs[keyword])

    ranked, rows = list(map(by_weight, chains)), []
    for share, (baseline, method) in PUBLISHED.items():
        kept = (set(best[: round(share * len(best))]) for best in ranked)
        cut = [" ".join(filter(k.__contains__, c)) for k, c in zip(kept, chains, strict=True)]
        with build(work / "kept", "none", Split(cut[:size], train.labels)) as site:
            corpus = site.snapshot().miner().corpus
            cosine, order = MarkovClassifier(corpus).parts(Texts(corpus, cut[size:]))
            alone, both = (test.grades(best_of(corpus, s)) for s in (cosine, blend(cosine, order)))
        rows.append((f"{share:.0%}", alone, baseline, both, method))
    print_table(["Keywords kept", "Cosine", "Published", "Cosine and order", "Published"], rows)


def main() -> None:
    options = arguments(__doc__).parse_args()
    work = options.work / "classification"
    accuracies: dict[str, list[float]] = {}
    times, purities, splits = [], [], {}
    for name, language in LANGUAGES.items():
        folder = options.data / "classification" / name
        splits[name] = [Split.read(folder / f"{part}.jsonl.gz") for part in ("train", "test")]
        whole, test = splits[name]
        for size, train in ((str(FEW), whole.sample(FEW)), ("all", whole)):
            with build(work / name, language, train) as site:
                turns = [
                    (linear_svc(language, train, test), classified(site, test, None))
                    for _ in range(TURNS[name] if train is whole else 1)
                ]
                runs = {
                    "scikit-learn": min((run for run, _ in turns), key=itemgetter(1)),
                    "`classify`": min((run for _, run in turns), key=itemgetter(1)),
                    '`method="markov"`': classified(site, test, "markov"),
                }
                if train is whole:
                    purities.append(f"{purity(site, train):.3f}")
            for method, (guesses, _) in runs.items():
                accuracies.setdefault(f"{size} | {method}", []).append(test.accuracy(guesses))
        theirs, ours, markov = (seconds for _, seconds in runs.values())
        times.append([name, *(f"{x:.2f}" for x in (theirs, ours, ours / theirs, markov))])

    print_table(
        ["Training documents", "Accuracy of", *LANGUAGES, "Mean"],
        [[row, *(f"{x:.3f}" for x in (*each, fmean(each)))] for row, each in accuracies.items()],
    )
    print_table(["Seconds", "scikit-learn", "`classify_many`", "Ratio", '`method="markov"`'], times)
    print_table(["", *LANGUAGES], [[f"Of the {NEIGHBOURS} nearest, in the category", *purities]])
    with Collection.open(work / "sogou") as site:
        gain_experiment(site, splits["sogou"][1])
    order_experiment(work, *splits["sogou"])


if __name__ == "__main__":
    main()
