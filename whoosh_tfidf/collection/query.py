"""Clauses to a plan over the text and title fields."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from whoosh.scoring import WeightingModel

from whoosh_tfidf.collection.schema import TEXT, TITLE
from whoosh_tfidf.collection.snapshot import Snapshot
from whoosh_tfidf.collection.syntax import Clause
from whoosh_tfidf.reranking.chains import Keyword, chain_of_terms, keyword_of
from whoosh_tfidf.search.leaves import Expansion, Phrase, Word
from whoosh_tfidf.search.plan import AllOf, AnyOf, Boosted, Plan
from whoosh_tfidf.search.term_scores import TermScores, term_scores
from whoosh_tfidf.segments.ragged import distinct

TITLE_WEIGHT = 0.25  # On top of what a title's words count as a part of the text.
SEQUENCE_WEIGHT = 0.1  # For a run such as os.path, on top of its words.
_SHOUTED_WORDS = 3  # From here on, a query in capitals is not made of abbreviations.


class Unknown(NamedTuple):
    word: str
    clause: Clause


@dataclass
class Query:
    required: list[Plan]
    optional: list[Plan]
    excluded: list[Plan]
    keywords: list[Keyword]  # In typed order, for the re-ranker.
    marks: list[list[Keyword]]  # The words and sequences of words that snippets show.
    unknown: list[Unknown]
    sequence: Plan | None = None  # Documents that match this come before all others.

    def plan(self, size: int) -> Plan:
        if self.required:
            return AllOf(self.required, self.optional, self.excluded)
        any_of = AnyOf(self.optional, size)
        return AllOf([any_of], excluded=self.excluded) if self.excluded else any_of


class QueryBuilder:
    def __init__(self, snapshot: Snapshot, model: WeightingModel) -> None:
        self._snapshot, self._analyzer = snapshot, snapshot.analyzer
        statistics = snapshot.statistics
        self.text = term_scores(statistics.field(TEXT), model, snapshot.searcher)
        self._title = term_scores(statistics.field(TITLE), model, snapshot.searcher)
        self._size = statistics.size
        self._query = Query([], [], [], [], [], [])

    def build(self, clauses: list[Clause]) -> Query:
        query = self._query
        wanted = [clause for clause in clauses if clause.sign != "-"]
        query.excluded += [self._exact(clause) for clause in clauses if clause.sign == "-"]
        words = [word for clause in wanted for word in clause.words]
        needless = self._needless(words)
        loose = [_is_loose(clause) for clause in wanted]
        only_stop_words = all(loose) and all(needless)
        at = 0
        for clause, is_loose in zip(wanted, loose, strict=True):
            terms = self._terms(clause.words)
            keywords = chain_of_terms(self.text.field, terms)
            if len(keywords) < len(terms):
                self._note_unknown(clause, terms)
            if is_loose:
                kept = [t for n, t in enumerate(terms, at) if only_stop_words or not needless[n]]
                self._add_loose(terms, kept, list(keywords))
            else:
                self._add_exact(clause, list(keywords))
            at += len(terms)
        if len(words) > 1 and all(loose) and (len(wanted) == 1 or only_stop_words):
            query.sequence = self._phrase(self.text, self._terms(words))
        return query

    def word(self, term: bytes) -> Plan:
        return self._with_title(Word(self.text, term), Word(self._title, term))

    def _add_loose(self, terms: list[bytes], kept: list[bytes], keywords: list[Keyword]) -> None:
        query = self._query
        query.optional += map(self.word, kept)
        found = keywords if len(kept) == len(terms) else chain_of_terms(self.text.field, kept)
        query.keywords += found
        query.marks += ([keyword] for keyword in found)
        if kept and len(keywords) == len(terms) > 1:
            query.optional.append(Boosted(self._phrase(self.text, terms), SEQUENCE_WEIGHT))
            query.marks.append(keywords)

    def _add_exact(self, clause: Clause, keywords: list[Keyword]) -> None:
        query = self._query
        (query.required if clause.sign else query.optional).append(self._exact(clause))
        if clause.kind == "prefix":
            stems = self._expansion(self.text, clause.words[-1]).expansions
            places = self.text.field.places_of(stems)
            last = keyword_of(self.text.field, f"{clause.words[-1]}*", places)
            keywords = [*chain_of_terms(self.text.field, self._terms(clause.words[:-1]))]
            keywords += [last] if last else []
        query.keywords += keywords
        if len(keywords) == len(clause.words):
            query.marks.append(keywords)

    def _exact(self, clause: Clause) -> Plan:
        """All of a clause's words, one after another."""

        def within(scores: TermScores) -> Plan:
            if clause.kind != "prefix":
                return self._phrase(scores, self._terms(clause.words))
            last = self._expansion(scores, clause.words[-1])
            before = self._terms(clause.words[:-1])
            return AllOf([self._phrase(scores, before), last]) if before else last

        in_title = within(self._title)
        return in_title if clause.title_only else self._with_title(within(self.text), in_title)

    def _with_title(self, in_text: Plan, in_title: Plan) -> Plan:
        return AnyOf([in_text, Boosted(in_title, TITLE_WEIGHT)], self._size)

    def _phrase(self, scores: TermScores, terms: list[bytes]) -> Plan:
        words = [Word(scores, term) for term in terms]
        return Phrase(words, 1) if len(words) > 1 else words[0]

    def _expansion(self, scores: TermScores, start: str) -> Expansion:
        field, folded = scores.field, self._analyzer.fold(start).encode()
        others = field.find([s.encode() for s in self._snapshot.vocabulary.stems_behind(start)])
        numbers = [
            distinct(np.append(np.array(part.terms.with_prefix(folded), np.intp), own[own >= 0]))
            for part, own in zip(field.parts, others.numbers, strict=True)
        ]
        return Expansion(scores, field.select(numbers), f"{start}*")

    def _terms(self, words: list[str]) -> list[bytes]:
        return [self._analyzer.term(word).encode() for word in words]

    def _needless(self, words: list[str]) -> list[bool]:
        """Marks the stop words, except those written as names: IT, The Who, vitamin A."""
        stop_terms, term = self._analyzer.stop_terms, self._analyzer.term
        shouted = len(words) >= _SHOUTED_WORDS and "".join(words).isupper()

        def is_name(at: int, word: str) -> bool:
            if shouted or not word[0].isupper():
                return False
            if len(word) > 1 and word.isupper():
                return True
            return at > 0 and len(words) <= 4 and (word != "I" or at == len(words) - 1)

        return [term(w) in stop_terms and not is_name(at, w) for at, w in enumerate(words)]

    def _note_unknown(self, clause: Clause, terms: list[bytes]) -> None:
        whole = clause.words[:-1] if clause.kind == "prefix" else clause.words
        for word, term in zip(whole, terms, strict=False):
            if not len(self.text.table[term]) and term.decode() not in self._analyzer.stop_terms:
                self._query.unknown.append(Unknown(word, clause))


def _is_loose(clause: Clause) -> bool:
    """Whether any of its words will do."""
    return not clause.sign and not clause.title_only and clause.kind in ("words", "quotation")
