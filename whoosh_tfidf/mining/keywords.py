"""The terms that best describe a text, or mark a category."""

import heapq
import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from whoosh_tfidf.arrays import NO_FLOATS, NO_INTS, Ints, run_heads
from whoosh_tfidf.kernels.scoring import falling
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.space import Space

_SPARE = 3  # Candidates for each keyword wanted, as some turn out to be parts of others.
_MOSTLY = 0.8
_NO_MARK = 1e-12  # What rounding leaves of a word that is spread evenly.
_TERMS = 2048  # At a time. They raise the bar for the next, so that few words need to be read.

Readable = Callable[[bytes], str]


def keywords(corpus: Corpus, text: str, limit: int, readable: Readable) -> list[tuple[str, float]]:
    """Words by their weight in the text's unit tf · IDF vector."""
    analyzer = corpus.analyzer
    tfs: Counter[str] = Counter()
    typed: dict[str, str] = {}  # For the words that the index cannot spell, as it lacks them.
    for word, count in Counter(analyzer.words(text)).items():
        if _is_word(term := analyzer.term(word)) and term not in analyzer.stop_terms:
            tfs[term] += count
            typed.setdefault(term, word.lower())
    weights = {term: tf * corpus.idf(term) for term, tf in tfs.items()}
    length = math.hypot(*weights.values())
    return [
        (readable(term.encode()) if corpus.df(term) else typed[term], weights[term] / length)
        for term in heapq.nlargest(limit, weights, weights.__getitem__)
    ]


def category_keywords(
    corpus: Corpus, limit: int, readable: Readable
) -> dict[str, list[tuple[str, float]]]:
    """Words by their mean weight in a category's documents, less that in the other categories'."""
    corpus.check_labelled()
    found = {}
    for name, marks in _marks(corpus, limit * _SPARE).items():
        # A term that mostly occurs inside another, as 行社 does in 旅行社, is no word of its own.
        wholes = {part: mark for term, mark in marks[::-1] for part in corpus.analyzer.parts(term)}
        own = [(term, mark) for term, mark in marks if wholes.get(term, 0) < _MOSTLY * mark]
        found[name] = [(readable(term.encode()), mark) for term, mark in own[:limit]]
    return found


def _marks(corpus: Corpus, limit: int) -> dict[str, list[tuple[str, float]]]:
    labels, documents = corpus.labels, corpus.derived(Space).documents
    vocabulary = documents.terms
    others = (labels.sizes.sum() - labels.sizes).clip(1)
    terms, label, marks = NO_INTS, NO_INTS, NO_FLOATS
    lowest = np.zeros(len(labels.names))  # What a term must beat to join each category's list.
    blocks = documents.blocks(lambda some, rows: (some, rows.centroids()), _TERMS)
    for some, (term, owner, means) in blocks:
        inside = means * labels.sizes[owner]
        mark = means - (np.bincount(term, inside)[term] - inside) / others[owner]
        good = (mark > lowest[owner] + _NO_MARK).nonzero()[0]
        texts = vocabulary.subset(some.start + term[good]).tolist()
        good = good[np.array([_is_word(text.decode()) for text in texts], np.bool_)]
        terms = np.concatenate([terms, some.start + term[good]])
        label, marks = np.concatenate([label, owner[good]]), np.concatenate([marks, mark[good]])
        order = np.lexsort((terms, falling(marks), label))
        ranks = _ranks(label[order])
        last = order[ranks == limit - 1]
        lowest[label[last]] = marks[last]
        kept = order[ranks < limit]
        terms, label, marks = terms[kept], label[kept], marks[kept]
    found: dict[str, list[tuple[str, float]]] = {name: [] for name in labels.names}
    for number, code, weight in zip(terms.tolist(), label.tolist(), marks.tolist(), strict=True):
        found[labels.names[code]].append((vocabulary[number].decode(), weight))
    return found


def _ranks(ordered: Ints) -> Ints:
    """Each value's place in its run."""
    places = np.arange(len(ordered))
    return places - np.maximum.accumulate(places * run_heads(ordered))


def _is_word(term: str) -> bool:
    """Numbers and lone characters describe nothing to a reader."""
    return len(term) > 1 and not term.isdigit()
