"""What clauses ask for: which words count, by how much, and in which order."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.collection.cost import MAX_OCCURRENCES, check_cost
from whoosh_tfidf.collection.plans import TITLE_WEIGHT, Plans
from whoosh_tfidf.collection.syntax import Clause
from whoosh_tfidf.searcher.plan import AllOf, AnyOf, Boosted, Plan
from whoosh_tfidf.stages.chains import Keyword, chain_of_terms, keyword_of

# For the exact sequence of a run such as os.path, on top of its words.
RUN_WEIGHT, SHORT_RUN_WEIGHT = 0.05, 0.5
REPEAT_POWER = 0.8  # A word that is typed n times counts as n to this power.
_SHORT = 4  # Words. Such a query may be a name or a title, in which every word has its place.
_SHOUTED = 3  # Words. From here on, a query in capitals is not made of abbreviations.
# Past these, order adds to the time of a search and not to its quality.
_LONGEST_CHAIN, _MOST_RUNS = 64, 16


class Unknown(NamedTuple):
    word: str
    clause: Clause


class Query:
    """`ordered` says whether a re-ranker is in use; without one, word order counts only in runs."""

    def __init__(
        self, clauses: list[Clause], analyzer: Analyzer, plans: Plans, ordered: bool
    ) -> None:
        self.required: list[Plan] = []
        self.optional: list[Plan] = []
        self.excluded: list[Plan] = []
        self.leaders: Plan | None = None  # The documents that come before all others.
        self.chain: list[Keyword] = []  # For the re-ranker.
        self.marks: list[Sequence[Keyword]] = []  # The words and sequences that snippets show.
        self.unknown: list[Unknown] = []
        self.weight = 0  # The number of words that count.
        self._runs: dict[tuple[bytes, ...], None] = {}
        self._run_cost = 0
        self._analyzer, self._plans, self._field = analyzer, plans, plans.text.field

        check_cost(clauses, analyzer, self._field)
        wanted = [clause for clause in clauses if clause.sign != "-"]
        self.excluded += (self._exact(clause) for clause in clauses if clause.sign == "-")
        words = [word for clause in wanted for word in clause.words]
        terms = self._terms(words)
        stops = [term.decode() in analyzer.stop_terms for term in terms]
        plain = all(clause.is_loose for clause in wanted)
        only_stop_words = plain and all(stops)
        counting = stops if only_stop_words else _counting(words, stops)

        loose: list[bytes] = []
        stop = 0
        for clause in wanted:
            start, stop = stop, stop + len(clause.words)
            own = terms[start:stop]
            if clause.is_loose:
                loose += self._add_loose(clause, own, counting[start:stop])
            else:
                self._add_exact(clause, own)
        self.weight += len(loose)
        for term, count in Counter(loose).items():
            word = plans.word(term)
            self.optional.append(word if count == 1 else Boosted(word, count**REPEAT_POWER))

        for run in list(self._runs)[:_MOST_RUNS]:
            self._add_run(run, SHORT_RUN_WEIGHT if len(words) <= _SHORT else RUN_WEIGHT)
        del self.chain[_LONGEST_CHAIN:]
        if plain and 1 < len(words) <= _LONGEST_CHAIN:
            if len(wanted) == 1 or only_stop_words:
                self.leaders = plans.phrase(plans.text, terms)
            if ordered and len(words) <= _SHORT:
                self._add_order(terms)

    def plan(self) -> Plan:
        if self.required:
            return AllOf(self.required, self.optional, self.excluded)
        any_of = AnyOf(self.optional, self._field.index.size)
        return AllOf([any_of], excluded=self.excluded) if self.excluded else any_of

    def _add_loose(self, clause: Clause, terms: list[bytes], counting: list[bool]) -> list[bytes]:
        if not (kept := list(compress(terms, counting))):
            return kept
        keywords = chain_of_terms(self._field, kept)
        self.chain += keywords
        self.marks += [[keyword] for keyword in keywords]
        if len(keywords) < len(kept):
            self._note_unknown(clause, terms)
        elif 1 < len(terms) <= _LONGEST_CHAIN:
            self._runs[tuple(terms)] = None
        return kept

    def _add_run(self, terms: Sequence[bytes], weight: float) -> None:
        if self._run_cost > MAX_OCCURRENCES:  # Their words still count, one by one.
            return
        if len(run := chain_of_terms(self._field, terms)) == len(terms):
            self._run_cost += min(len(word.places) for word in run)
            self.optional.append(Boosted(self._plans.phrase(self._plans.text, terms), weight))
            self.marks.append(run)

    def _add_exact(self, clause: Clause, terms: list[bytes]) -> None:
        (self.required if clause.sign else self.optional).append(self._exact(clause))
        self.weight += len(terms)
        whole = terms[:-1] if clause.kind == "prefix" else terms
        self._note_unknown(clause, whole)
        keywords = list(chain_of_terms(self._field, whole))
        if clause.kind == "prefix":
            stems = self._plans.prefix(self._plans.text, clause.words[-1])
            last = keyword_of(self._field, str(stems.name), self._field.places_of(stems.expansions))
            keywords += [last] if last else []
        self.chain += keywords
        if len(keywords) == len(terms):
            self.marks.append(keywords)

    def _add_order(self, terms: list[bytes]) -> None:
        """Tells "string to int" from "int to string", and "for loop" from "loop"."""
        titles = self._plans.title
        if all(len(titles.table[term]) for term in terms):
            self.optional.append(Boosted(self._plans.phrase(titles, terms), TITLE_WEIGHT))
        if self.weight < len(terms):
            self.chain = list(chain_of_terms(self._field, terms))
            if len(self.chain) == len(terms):
                self.marks.append(self.chain)

    def _exact(self, clause: Clause) -> Plan:
        if clause.kind == "prefix":
            *words, start = clause.words
            return self._plans.sequence(self._terms(words), start, clause.title_only)
        return self._plans.sequence(self._terms(clause.words), None, clause.title_only)

    def _terms(self, words: list[str]) -> list[bytes]:
        return [term.encode() for term in map(self._analyzer.term, words)]

    def _note_unknown(self, clause: Clause, terms: list[bytes]) -> None:
        for word, term in zip(clause.words, terms, strict=False):
            if term.decode() not in self._analyzer.stop_terms and not self._plans.sums[term]:
                self.unknown.append(Unknown(word, clause))


def _counting(words: list[str], stops: list[bool]) -> list[bool]:
    """False for a stop word, unless it is written as a name: IT, The Who, vitamin A."""
    shouted = len(words) >= _SHOUTED and "".join(words).isupper()

    def is_name(at: int, word: str) -> bool:
        if shouted or not word[0].isupper():
            return False
        if len(word) > 1 and word.isupper():
            return True
        return at > 0 and len(words) <= _SHORT and (word != "I" or at == len(words) - 1)

    return [not stop or is_name(at, words[at]) for at, stop in enumerate(stops)]
