"""Words, phrases and prefixes as plans over the text and title fields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from whoosh.scoring import WeightingModel

from whoosh_tfidf.arrays import distinct, locate, run_heads
from whoosh_tfidf.backends.folder.schema import TEXT, TITLE
from whoosh_tfidf.backends.folder.sequences import sequence_starts
from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.field import FieldStatistics
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.searcher.leaves import Expansion, Phrase, Word
from whoosh_tfidf.searcher.plan import AllOf, AnyOf, Boosted, Plan
from whoosh_tfidf.searcher.term_scores import TermScores, term_scores
from whoosh_tfidf.stages.chains import chain_of_terms
from whoosh_tfidf.stages.walk import POSITION
from whoosh_tfidf.weighting.matches import NO_MATCHES, Matches

TITLE_WEIGHT = 0.3  # On top of what a title's words count as a part of the text.


class Plans:
    """Makes them for one commit and one model."""

    def __init__(self, snapshot: Snapshot, model: WeightingModel) -> None:
        self._snapshot, statistics = snapshot, snapshot.statistics
        self._stems: dict[str, list[bytes]] = {}
        self._prefixes: dict[tuple[str, str], Expansion] = {}
        self.text = text = term_scores(statistics.field(TEXT), model, snapshot.searcher)
        self.title = title = term_scores(statistics.field(TITLE), model, snapshot.searcher)
        sums: Cache[bytes, Matches] = Cache(
            lambda term: _with_title(text.table[term], title.table[term])
        )
        # The sums hold the text's table, so its id stays its own. Whoosh's models share no tables.
        shared = type(text) is TermScores
        self.sums: Mapping[bytes, Matches] = (
            statistics.memo.of(("with title", id(text.table)), lambda: sums) if shared else sums
        )

    def word(self, term: bytes) -> Plan:
        return _WordWithTitle(self, term)

    def sequence(self, terms: Sequence[bytes], start: str | None, title_only: bool) -> Plan:
        """The terms one after another and, if `start` is given, any word that begins with it."""

        def within(scores: TermScores) -> Plan:
            parts = [self.phrase(scores, terms)] if terms else []
            if start is not None:
                parts.append(self.prefix(scores, start))
            return AllOf(parts) if len(parts) > 1 else parts[0]

        if title_only:
            return within(self.title)
        if len(terms) == 1 and start is None:
            return self.word(terms[0])
        parts = [within(self.text), Boosted(within(self.title), TITLE_WEIGHT)]
        return AnyOf(parts, self._snapshot.statistics.size)

    def phrase(self, scores: TermScores, terms: Sequence[bytes]) -> Plan:
        words = [Word(scores, term) for term in terms]
        if len(words) == 1:
            return words[0]
        if scores is self.title:
            return Phrase(words, 1)
        return _PhraseInTextOrTitle(words, 1, self._snapshot)

    def prefix(self, scores: TermScores, start: str) -> Expansion:
        if (key := (scores.field.name, start)) not in self._prefixes:
            self._prefixes[key] = Expansion(scores, self._expand(scores.field, start), f"{start}*")
        return self._prefixes[key]

    def _expand(self, field: FieldStatistics, start: str) -> TermSet:
        folded = self._snapshot.analyzer.fold(start).encode()
        if start not in self._stems:
            stems = map(str.encode, self._snapshot.vocabulary.stems_behind(start))
            self._stems[start] = [stem for stem in stems if not stem.startswith(folded)]
        others = field.find(self._stems[start])
        numbers = [
            distinct(np.append(np.array(part.terms.with_prefix(folded), np.intp), own[own >= 0]))
            for part, own in zip(field.parts, others.numbers, strict=True)
        ]
        return field.select(numbers)


@dataclass
class _PhraseInTextOrTitle(Phrase):
    """The field joins text and title, but no phrase runs from the one into the other."""

    snapshot: Snapshot

    def matches(self) -> Matches:
        # The places that snippets and the re-ranker use too, so that the cache holds them once.
        words = chain_of_terms(self.words[0].scores.field, [word.term for word in self.words])
        if len(words) < len(self.words):
            return NO_MATCHES
        starts = sequence_starts(words)
        docnums = starts >> 32
        room = self.snapshot.word_counts[docnums] - (starts & POSITION)
        docnums = docnums[(room <= 0) | (room >= len(words))]
        docnums = docnums[run_heads(docnums)]
        scores = np.zeros(len(docnums))
        for word in self.words if len(docnums) else ():
            scores += word.matches().scores_at(docnums)
        return Matches(docnums, scores)


@dataclass(slots=True)
class _WordWithTitle(Plan):
    """The sum is cached like a term's scores, so that a title costs a search nothing."""

    plans: Plans
    term: bytes

    def matches(self) -> Matches:
        return self.plans.sums[self.term]

    def summands(self) -> list[Matches]:
        return [self.plans.sums[self.term]]

    def explain(self, docnum: int) -> Explanation | None:
        in_text = self.plans.text.explain(self.term, docnum)
        if in_text is None or (in_title := self.plans.title.explain(self.term, docnum)) is None:
            return in_text
        return Explanation.sum("text and title", [in_text, in_title.times(TITLE_WEIGHT, "boost")])


def _with_title(text: Matches, title: Matches) -> Matches:
    if not len(title):
        return text
    ours, theirs = locate(text.docnums, title.docnums)
    scores = text.scores.copy()
    scores[ours] += TITLE_WEIGHT * title.scores[theirs]
    return Matches.of_term(text.docnums, scores, signed=True)
