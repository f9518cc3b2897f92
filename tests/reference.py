"""The formulas and query semantics in plain Python over token lists. It shares no logic with the
product: it reads only the settings of models and the attributes of Whoosh's queries."""

import fnmatch
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from math import log, log2, sqrt

from whoosh import query as q

EPSILON = 1e-9
FIELD_BOOSTS = {"body": 1.0, "title": 2.0}


@dataclass
class Document:
    words: dict  # For each field, a word for each position; "_" leaves a gap.
    labels: list = field(default_factory=list)
    boost: float = 1.0
    group: str | None = None
    number: int = 0
    key: str | None = None

    def tokens(self, name):
        return [word for word in self.words.get(name, ()) if word != "_"]


def entropy(counts):
    total = sum(counts)
    return -sum(count / total * log2(count / total) for count in counts if count)


def ranked(scores):
    """Best first, and ties to the lower number. Sums that are equal on paper are ties."""
    return sorted(scores.items(), key=lambda hit: (-float(f"{hit[1]:.11e}"), hit[0]))


def edits(a, b):
    if not a or not b:
        return len(a + b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


class Reference:
    def __init__(self, documents):
        self.documents = documents  # The live ones, by number.
        self.count = len(documents)

    def tfs(self, name, word):
        counts = {n: document.tokens(name).count(word) for n, document in self.documents.items()}
        return {n: tf for n, tf in counts.items() if tf}

    def vocabulary(self, name):
        return {word for document in self.documents.values() for word in document.tokens(name)}

    def gain(self, name, word, ratio):
        inside, outside = Counter(), Counter()
        for document in self.documents.values():
            (inside if word in document.tokens(name) else outside).update(document.labels)
        if len(inside + outside) < 2:
            return 1.0
        sizes = inside.total(), outside.total()
        gain = entropy((inside + outside).values())
        gain -= sum(p.total() / sum(sizes) * entropy(p.values()) for p in (inside, outside))
        if gain < 1e-12:
            return 0.0
        return gain / entropy(sizes) if ratio else gain

    def formula(self, model, name, word, n):
        tfs, tokens = self.tfs(name, word), self.documents[n].tokens(name)
        tf, df, length, max_tf = tfs[n], len(tfs), len(tokens), max(Counter(tokens).values())
        idf = log(self.count / df)
        mean = sum(len(d.tokens(name)) for d in self.documents.values()) / self.count
        match type(model).__name__:
            case "MaxTfIdf":
                top = max_tf if model.over == "document" else max(tfs.values())
                return (model.smoothing + (1 - model.smoothing) * tf / top) * idf
            case "LengthTfIdf":
                return tf / length * idf
            case "CosineTfIdf":
                return tf * idf
            case "TfIdfIg":
                gain = self.gain(name, word, model.gain == "ratio")
                return (tf if model.normalize == "cosine" else tf / max_tf) * idf * gain
            case "ClassTfIdf":
                shares = {m: tfs[m] / len(self.documents[m].tokens(name)) for m in tfs}
                classes = [
                    [m for m, other in self.documents.items() if label in other.labels]
                    for label in self.documents[n].labels
                ] or [[n]]
                means = [sum(shares.get(m, 0) for m in group) / len(group) for group in classes]
                return sum(means) / len(means) * log(self.count / df + 0.01)
            case "Bm25":
                norm = model.k1 * (1 - model.b + model.b * length / mean)
                return log(1 + (self.count - df + 0.5) / (df + 0.5)) * tf / (tf + norm)
            case "BlendedTfIdf":
                x = tf * log2(1 + 2 * mean / length)
                return (0.1 * tf / max_tf + 0.9 * x / (1 + x)) * idf * sqrt(sum(tfs.values()) / df)
        raise AssertionError(model)

    def weights(self, model, name, word):
        cosine = (
            type(model).__name__ == "CosineTfIdf" or getattr(model, "normalize", "") == "cosine"
        )
        found = {}
        for n, tf in self.tfs(name, word).items():
            tokens = self.documents[n].tokens(name)
            weight = self.formula(model, name, word, n)
            if cosine and weight:
                weight /= sqrt(sum(self.formula(model, name, w, n) ** 2 for w in set(tokens)))
            weight = max(weight, EPSILON * tf / max(Counter(tokens).values()))
            found[n] = weight * self.documents[n].boost * FIELD_BOOSTS[name]
        return found

    def expansions(self, node):
        def fits(word):
            match node:
                case q.Prefix():
                    return word.startswith(node.text)
                case q.Wildcard():
                    return fnmatch.fnmatchcase(word, node.text)
                case q.Regex():
                    return re.match(node.text, word)
            start = node.text[: node.prefixlength]
            return word.startswith(start) and edits(word, node.text) <= node.maxdist

        return set(filter(fits, self.vocabulary(node.fieldname)))

    def scores(self, model, node):
        boost = getattr(node, "boost", 1)
        return {n: score * boost for n, score in self._unboosted(model, node).items()}

    def _unboosted(self, model, node):
        parts = [self.scores(model, child) for child in node.children()]
        everyone = self.documents
        hits = {n: [part[n] for part in parts if n in part] for n in everyone}

        def between(value):
            if node.start is not None and (
                value < node.start or (node.startexcl and value == node.start)
            ):
                return False
            return node.end is None or value < node.end or (value == node.end and not node.endexcl)

        match node:
            case q.Term():
                return self.weights(model, node.fieldname, node.text)
            case q.Phrase():
                words = [self.weights(model, node.fieldname, word) for word in node.words]
                return {n: sum(w[n] for w in words) for n in everyone if self._has_phrase(n, node)}
            case q.Prefix() | q.Wildcard() | q.Regex() | q.FuzzyTerm():
                words = [self.weights(model, node.fieldname, w) for w in self.expansions(node)]
                return {n: max(w.get(n, 0) for w in words) for word in words for n in word}
            case q.TermRange():
                return {
                    n: 1 for n, d in everyone.items() if any(map(between, d.tokens(node.fieldname)))
                }
            case q.NumericRange():
                return {n: 1 for n, document in everyone.items() if between(document.number)}
            case q.Every():
                return {
                    n: 1
                    for n, d in everyone.items()
                    if not node.fieldname or d.tokens(node.fieldname)
                }
            case q.Not():
                return {n: 0 for n in everyone if n not in parts[0]}
            case q.ConstantScoreQuery():
                return dict.fromkeys(parts[0], node.score)
            case q.AndNot():
                return {n: score for n, score in parts[0].items() if n not in parts[1]}
            case q.Require():
                return {n: score for n, score in parts[0].items() if n in parts[1]}
            case q.AndMaybe():
                return {n: sum(hits[n]) for n in parts[0]}
            case q.Otherwise():
                return parts[0] or parts[1]
            case q.And():
                return {n: sum(s) for n, s in hits.items() if len(s) == len(parts)}
            case q.DisjunctionMax():
                return {n: max(s) + node.tiebreak * (sum(s) - max(s)) for n, s in hits.items() if s}
            case q.Or():
                enough = {n: s for n, s in hits.items() if len(s) >= max(node.minmatch, 1)}
                return {
                    n: sum(s) * (1 + (node.scale or 0) * (len(s) - 1)) for n, s in enough.items()
                }
        raise AssertionError(node)

    def _has_phrase(self, n, phrase):
        words = self.documents[n].words.get(phrase.fieldname, [])
        ends = {at for at, word in enumerate(words) if word == phrase.words[0]}
        for wanted in phrase.words[1:]:
            places = (at for at, word in enumerate(words) if word == wanted)
            ends = {at for at in places if any(1 <= at - end <= phrase.slop for end in ends)}
        return bool(ends)

    def keywords(self, node):
        """(field, the words that it stands for) for each keyword, from left to right."""
        match node:
            case q.Term() | q.Phrase():
                words = getattr(node, "words", None) or [node.text]
                return [(node.fieldname, {w}) for w in words if self.tfs(node.fieldname, w)]
            case q.Prefix() | q.Wildcard() | q.Regex() | q.FuzzyTerm():
                return [(node.fieldname, words)] if (words := self.expansions(node)) else []
            case q.Not() | q.ConstantScoreQuery():
                return []
            case q.AndNot() | q.Require():
                return self.keywords(node.a)
        return [keyword for child in node.children() for keyword in self.keywords(child)]

    def rerank(self, reranker, node, hits):
        keywords = self.keywords(node)
        chains = {name: [words for f, words in keywords if f == name] for name, _ in keywords}
        if not hits or all(len(chain) < 2 for chain in chains.values()):
            return hits
        window, rest = dict(hits[: reranker.depth]), hits[reranker.depth :]
        smoothed = type(reranker).__name__ == "SmoothedMarkovReranker"
        order = {n: (self._smoothed if smoothed else self._order)(chains, n) for n in window}
        top_base, top_order = max(window.values()) or 1, 1 if smoothed else max(order.values())

        def final(n, base):
            return (1 - reranker.alpha) * base / top_base + reranker.alpha * order.get(
                n, 0
            ) / top_order

        rescored = ranked({n: final(n, base) for n, base in window.items()})
        return rescored + [(n, final(n, base)) for n, base in rest]

    def _idf(self, name, words):
        df = sum(bool(words & set(d.tokens(name))) for d in self.documents.values())
        return max(EPSILON, log(self.count / df))

    def _order(self, chains, n):
        total = 0
        for name, chain in chains.items():
            tokens = self.documents[n].tokens(name)
            for words, following in zip(chain, [*chain[1:], set()], strict=True):
                count = sum(a in words and b in following for a, b in pairwise(tokens))
                total += (self._idf(name, words) if words & set(tokens) else EPSILON) * (1 + count)
        return total

    def _smoothed(self, chains, n):
        total = weights = 0
        for name, chain in chains.items():
            tokens = list(enumerate(self.documents[n].tokens(name)))
            for first, second in pairwise(chain):
                gaps = [j - i for i, a in tokens if a in first for j, b in tokens if b in second]
                count = sum(
                    0.5 ** (abs(g) - 1) / (1 if g > 0 else 2) for g in gaps if 0 < abs(g) <= 8
                )
                weight = (self._idf(name, first) + self._idf(name, second)) / 2
                total += weight * count / (1 + count)
                weights += weight
        return total / weights
