"""`Collection.search` in plain Python over token lists. It shares only the analyzer with the
product, and states every constant again. It reads English queries with ASCII punctuation."""

import re
from collections import Counter, namedtuple
from dataclasses import dataclass, replace
from functools import cache
from math import log

from tests.reference import Document, Reference, ranked
from whoosh_tfidf import analyzer

ENGLISH = analyzer("en")
TITLE = 0.3

# The formulas' reference knows a model or a re-ranker by the name of its class.
MODELS = {
    "blended": namedtuple("BlendedTfIdf", "")(),
    "bm25": namedtuple("Bm25", "k1 b")(1.2, 0.75),
    "max": namedtuple("MaxTfIdf", "smoothing over")(0, "document"),
}


@dataclass
class MarkovReranker:
    alpha: float = 0.4
    depth: int = 100


@dataclass
class SmoothedMarkovReranker:
    alpha: float = 0.3
    depth: int = 100


def terms_of(text):
    return [ENGLISH.term(word) for word in ENGLISH.words(text)]


def holds(tokens, terms):
    return any(tokens[at : at + len(terms)] == terms for at in range(len(tokens)))


def added(*parts):
    """The sum of (boost, scores) pairs, for each document that is in any."""
    total = {}
    for boost, scores in parts:
        for n, score in scores.items():
            total[n] = total.get(n, 0) + boost * score
    return total


def in_all(parts):
    return {n: sum(part[n] for part in parts) for n in parts[0] if all(n in p for p in parts)}


def is_list(text):
    lines = [line for line in text.splitlines() if line.strip()]
    sentences = sum(piece[-1] in ".!?" for piece in text.split())
    return len(lines) >= 30 and len(terms_of(text)) <= 7 * len(lines) and 7 * sentences < len(lines)


@dataclass
class Clause:
    sign: str
    in_title: bool
    kind: str  # "words", "phrase" or "prefix"
    words: list

    @property
    def terms(self):
        return [ENGLISH.term(word) for word in self.words]

    @property
    def is_loose(self):
        return self.kind == "words" and not self.sign and not self.in_title


def clauses_of(text):
    pieces = re.findall(r'([+-]?)(title:(?=\S))?("[^"]*"|\S+)', text)
    pieces = [piece for piece in pieces if ENGLISH.words(piece[2])]
    prose = [at for at, (sign, _, body) in enumerate(pieces) if not sign and body[0] != '"']
    size = sum(len(ENGLISH.words(body)) for _, _, body in pieces)
    sentence = bool(prose) and size >= 4 and text[-1] in ".?"
    for at, (sign, title, body) in enumerate(pieces):
        words, quoted, body = ENGLISH.words(body), body[0] == '"', body.rstrip(".?")
        if sign == "-" and not quoted and not title:
            is_word = len(body) > 1 and body[0].isalpha() and body[-1] != "-"
            if not is_word or (sentence and prose[0] < at < prose[-1]):
                sign = ""
        if sign == "+" and sentence and body[0].isdigit():
            sign = ""
        kind = "words"
        if quoted and (sign or title or not sentence):
            kind = "phrase"
        if body[-1] == "*" and body[0] != "*" and not (sentence and len(words[-1]) == 1):
            kind = "prefix"
        yield Clause(sign, bool(title), kind, words)


def is_name(words, at):
    """Whether a stop word is written as in "IT jobs" or "vitamin A"."""
    word = words[at]
    if len(words) >= 3 and " ".join(words).isupper():
        return False
    if len(word) > 1 and word.isupper():
        return True
    if word == "I" and at < len(words) - 1:
        return False
    return word[0].isupper() and at > 0 and len(words) <= 4


class Field(Reference):
    """The formulas over one field. `stretches` are a document's parts, which no phrase leaves."""

    def __init__(self, stretches, boosts):
        joined = [[term for stretch in own for term in stretch] for own in stretches]
        super().__init__({n: Document({"body": t}, boost=boosts[n]) for n, t in enumerate(joined)})
        for document in self.documents.values():
            document.tokens = document.words.get  # There are no gaps to leave out.
        self.stretches = stretches
        self.terms = self.vocabulary("body")
        self.tfs, self.weights, self._idf = cache(self.tfs), cache(self.weights), cache(self._idf)

    def word(self, model, term):
        return self.weights(model, "body", term)

    def phrase(self, model, terms):
        found = in_all([self.word(model, term) for term in terms])
        return {n: found[n] for n in found if any(holds(s, terms) for s in self.stretches[n])}

    def best_of(self, model, terms):
        words = [self.word(model, term) for term in terms]
        return {n: max(other.get(n, 0) for other in words) for word in words for n in word}

    def keywords(self, chain):
        return [("body", frozenset(terms)) for terms in chain]


class Site:
    def __init__(self, documents):
        """`documents` are the live ones, in the order in which they were last added."""
        self.documents = documents
        self.wholes = [f"{d['text']}\n{d['title']}" for d in documents]
        self.words = {word.lower() for whole in self.wholes for word in ENGLISH.words(whole)}
        self.text = Field(
            [[terms_of(d["text"]), terms_of(d["title"])] for d in documents],
            [0.5 if is_list(d["text"]) else 1 for d in documents],
        )
        self.title = Field([[terms_of(d["title"])] for d in documents], [1] * len(documents))

    def search(self, text, model, reranker=None, category=None, expand=False):
        """All hits as (id, score), and the facets as (category, count)."""
        search = Search(self, list(clauses_of(text)), MODELS[model], reranker)
        if expand:
            search.expand()
        labels = [document["category"] for document in self.documents]
        wanted = {category} if isinstance(category, str) else category
        allowed = {n for n, own in enumerate(labels) if not wanted or set(own) & set(wanted)}
        hits = [(self.documents[n]["id"], score) for n, score in search.hits(allowed)]
        return hits, ranked(Counter(label for n in search.scores() for label in labels[n]))

    def expansions(self, start):
        """The terms that begin so, and the stems of the words that do."""
        start = start.lower()
        stems = {ENGLISH.term(word) for word in [start, *self.words] if word.startswith(start)}
        return {term for term in self.text.terms if term.startswith(start) or term in stems}


class Search:
    def __init__(self, site, clauses, model, reranker):
        self.site, self.model, self.reranker = site, model, reranker
        wanted = [clause for clause in clauses if clause.sign != "-"]
        words = [word for clause in wanted for word in clause.words]
        terms = [term for clause in wanted for term in clause.terms]
        plain = all(clause.is_loose for clause in wanted)
        only_stop_words = plain and set(terms) <= ENGLISH.stop_terms
        counts = iter(
            only_stop_words or term not in ENGLISH.stop_terms or is_name(words, at)
            for at, term in enumerate(terms)
        )
        # For each clause, the terms that count.
        kept = [[t for t in c.terms if next(counts) or not c.is_loose] for c in wanted]
        loose = [(c, own) for c, own in zip(wanted, kept, strict=True) if c.is_loose and own]
        self.size = sum(map(len, kept))

        self.excluded = {n for c in clauses if c.sign == "-" for n in self.exact(c)}
        self.required = [self.exact(c) for c in wanted if c.sign]
        self.optional = [(1, self.exact(c)) for c in wanted if not c.sign and not c.is_loose]
        for term, times in Counter(term for _, own in loose for term in own).items():
            self.optional.append((times**0.8, self.with_title(lambda f, t=term: f.word(model, t))))

        runs = [c.terms for c, own in loose if set(own) <= site.text.terms]
        for run in list(dict.fromkeys(tuple(run) for run in runs if 1 < len(run) <= 64))[:16]:
            boost = 0.5 if len(words) <= 4 else 0.05
            self.optional.append((boost, site.text.phrase(model, list(run))))

        self.first = {}
        if plain and 1 < len(words) <= 64 and (len(wanted) == 1 or only_stop_words):
            self.first = site.text.phrase(model, terms)

        chain = []
        for clause, own in zip(wanted, kept, strict=True):
            chain += [{term} for term in own]
            if clause.kind == "prefix":
                chain[-1] = site.expansions(clause.words[-1])
        if reranker and plain and 1 < len(words) <= 4:
            chain = [{term} for term in terms]
            self.optional.append((TITLE, site.title.phrase(model, terms)))
        self.chain = [keyword for keyword in chain if keyword & site.text.terms][:64]

    def with_title(self, scores_in):
        return added((1, scores_in(self.site.text)), (TITLE, scores_in(self.site.title)))

    def exact(self, clause):
        def scores_in(field):
            if clause.kind != "prefix":
                return field.phrase(self.model, clause.terms)
            parts = [field.best_of(self.model, self.site.expansions(clause.words[-1]))]
            if before := clause.terms[:-1]:
                parts.append(field.phrase(self.model, before))
            return in_all(parts)

        return scores_in(self.site.title) if clause.in_title else self.with_title(scores_in)

    def scores(self):
        found = added(*self.optional)
        if self.required:
            found = {n: score + found.get(n, 0) for n, score in in_all(self.required).items()}
        found = {n: score for n, score in found.items() if n not in self.excluded}
        exact = [score for n, score in found.items() if n in self.first]
        others = [score for n, score in found.items() if n not in self.first]
        if exact and others and min(exact) <= max(others):
            factor = 0.9 * min(exact) / max(others)
            return {n: score * (1 if n in self.first else factor) for n, score in found.items()}
        return found

    def hits(self, allowed):
        hits = ranked({n: score for n, score in self.scores().items() if n in allowed})
        if not (reranker := self.reranker):
            return hits
        if exact := sum(n in self.first for n, _ in hits):
            reranker = replace(reranker, depth=min(exact, reranker.depth))
        return self.site.text.rerank(reranker, self.chain, hits)

    def expand(self):
        text, marks = self.site.text, Counter()
        best = self.hits(text.documents)[:5]
        for n, score in best:
            for term, tf in Counter(terms_of(self.site.wholes[n][:20_000])).items():
                if term not in ENGLISH.stop_terms:
                    idf = log(text.count / max(len(text.tfs("body", term)), 1))
                    marks[term] += (score / best[0][1]) ** 6 * log(1 + tf) * idf
        chosen = dict(ranked(+marks)[:50])
        for term, mark in chosen.items():
            boost = self.size * mark / sum(chosen.values())
            self.optional.append((boost, text.word(self.model, term)))
