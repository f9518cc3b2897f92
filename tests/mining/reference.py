"""Mining's formulas in plain Python, for texts of lower-case words and single spaces."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import strategies as st

from tests.reference import entropy

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu"]
texts = st.lists(st.sampled_from([*WORDS, "zebra"]), max_size=9).map(" ".join)
_indexed = st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)


@st.composite
def collections(draw):
    """Rows that stay, of which the first has a label, and rows to delete."""
    labels = st.lists(st.sampled_from("xyz"), max_size=2, unique=True)
    rows = st.lists(st.tuples(_indexed, labels), max_size=8)
    return [(draw(_indexed), ["x"]), *draw(rows)], draw(rows)[:2]


def built(make, collection):
    """In two segments, with deleted documents, and the reference for what stays."""
    rows, doomed = collection
    site = make(rows + doomed, "none", commits=2)
    site.delete(range(len(rows), len(rows) + len(doomed)))
    return site, Reference(rows)


def dot(a, b):
    return sum(weight * b.get(word, 0) for word, weight in a.items())


def unit(vector):
    length = math.sqrt(dot(vector, vector))
    return {word: weight / length for word, weight in vector.items() if weight}


def mean(vectors):
    return {w: sum(v.get(w, 0) for v in vectors) / len(vectors) for w in set().union(*vectors)}


class Reference:
    def __init__(self, rows):
        self.documents = [text.split() for text, _ in rows]
        self.labels = [labels for _, labels in rows]
        self.sizes = Counter(label for labels in self.labels for label in labels)
        self.df = Counter(word for words in self.documents for word in set(words))

    def members(self, label):
        return [d for d, own in zip(self.documents, self.labels, strict=True) if label in own]

    def idf(self, word):
        return max(1e-9, math.log(len(self.documents) / (self.df[word] or 1)))

    def tf_idf(self, words):
        return unit({word: tf * self.idf(word) for word, tf in Counter(words).items()})

    def order(self, chain, words):
        pairs = Counter(pairwise(words))
        return sum(
            (self.idf(word) if word in words else 1e-9) * (1 + pairs[word, following])
            for word, following in pairwise([*chain, None])
        )

    def similarity(self, a, b):
        if not a or not b:
            return (1, 1) if a == b else (0, 0)
        order = sum(min(1, self.order(x, y) / self.order(x, x)) for x, y in ((a, b), (b, a))) / 2
        return dot(self.tf_idf(a), self.tf_idf(b)), order

    def gain_ratio(self, word):
        inside = [sum(word in words for words in self.members(label)) for label in self.sizes]
        outside = [size - n for size, n in zip(self.sizes.values(), inside, strict=True)]
        if not sum(inside) or not sum(outside):
            return 0
        left = sum(sum(side) * entropy(side) for side in (inside, outside)) / self.sizes.total()
        return (entropy(list(self.sizes.values())) - left) / entropy([sum(inside), sum(outside)])

    def vector(self, words):
        count = len(self.documents)
        trust = min(1, self.sizes.total() / count) if len(self.sizes) > 1 else 0

        def weight(word, tf):
            gain = 0.001 + trust * self.gain_ratio(word) + (1 - trust) * 0.1
            return (1 + math.log(tf)) * math.log((count + 1) / self.df[word]) * math.sqrt(gain)

        return unit({w: weight(w, tf) for w, tf in Counter(words).items() if self.df[w]})

    def centroid(self, label):
        return mean([self.vector(words) for words in self.members(label)])

    def ridge(self, words, sample=None):
        """With the regression solved exactly, over the documents numbered in `sample`."""
        if sample is None:
            sample = [n for n, labels in enumerate(self.labels) if labels]
        query, known = self.vector(words), [self.vector(self.documents[n]) for n in sample]
        kernel = np.array([dot(a, b) for a in known for b in known]).reshape((len(known),) * 2)
        shares = np.linalg.solve(kernel + 0.5 * np.eye(len(known)), [dot(query, v) for v in known])
        sums = {
            label: sum(s for s, n in zip(shares, sample, strict=True) if label in self.labels[n])
            + 0.5 * dot(query, unit(self.centroid(label)))
            for label in self.sizes
        }
        return self._shares({k: math.exp(8 * s) * any(sums.values()) for k, s in sums.items()})

    def markov(self, words):
        count = len(self.documents)
        idfs = {word: math.log(count / df) for word, df in self.df.items()}
        query = {word: tf * idfs.get(word, 0) for word, tf in Counter(words).items()}
        pairs = {k: Counter(p for d in self.members(k) for p in pairwise(d)) for k in self.sizes}
        everywhere = sum(pairs.values(), Counter())
        cosine, order = {}, {}
        for label in self.sizes:
            tfs = mean([{w: d.count(w) / len(d) for w in d} for d in self.members(label)])
            weights = {w: tf * math.log(count / self.df[w] + 0.01) for w, tf in tfs.items()}
            cosine[label] = dot(query, unit(weights))
            seen = (pair for pair in pairwise(words) if everywhere[pair])
            order[label] = sum(idfs[p[0]] * pairs[label][p] / everywhere[p] for p in seen)
        tops = [max(part.values()) or 1 for part in (cosine, order)]
        return self._shares(
            {k: 0.6 * cosine[k] / tops[0] + 0.4 * order[k] / tops[1] for k in order}
        )

    def _shares(self, scores):
        scores = scores if any(scores.values()) else self.sizes
        return {label: score / sum(scores.values()) for label, score in scores.items()}
