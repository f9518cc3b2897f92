"""Words and phrases that stand for each other."""

from collections.abc import Sequence
from functools import cached_property

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.query.syntax import Clause
from whoosh_tfidf.query.values import listed

MAX_SYNONYMS, MAX_GROUP, MAX_WORDS = 100_000, 100, 16

Terms = tuple[bytes, ...]


class Synonyms:
    def __init__(self, groups: list[list[str]], analyzer: Analyzer) -> None:
        self.groups, self._analyzer = groups, analyzer

    def of(self, terms: Terms) -> tuple[Terms, ...]:
        """What stands for exactly these terms."""
        groups = self._by_member.get(terms, ())
        return tuple({other: None for group in groups for other in group if other != terms})

    def attached(self, clauses: list[Clause]) -> list[Clause]:
        """The clauses, with what stands for each of their words. A quoted phrase is as written."""
        if not self.groups:
            return clauses
        # Any other clause breaks a sequence of loose words.
        found = iter(self._along([t if c.is_loose else b"" for c in clauses for t in c.terms]))
        attached = []
        for clause in clauses:
            own = tuple([next(found) for _ in clause.terms])
            if clause.kind == "words" and not clause.is_loose:
                own = (self.of(clause.terms),) * len(own)
            attached.append(clause._replace(synonyms=own) if any(own) else clause)
        return attached

    def _along(self, terms: Sequence[bytes]) -> list[tuple[Terms, ...]]:
        """For each term: what stands for the longest known sequence that it is in."""
        found: list[tuple[Terms, ...]] = []
        while (at := len(found)) < len(terms):
            sizes = range(min(MAX_WORDS, len(terms) - at), 0, -1)
            size = next((n for n in sizes if tuple(terms[at : at + n]) in self._by_member), 1)
            found += [self.of(tuple(terms[at : at + size]))] * size
        return found

    @cached_property
    def _by_member(self) -> dict[Terms, list[list[Terms]]]:
        analyzer = self._analyzer
        by_member: dict[Terms, list[list[Terms]]] = {}
        for texts in self.groups:
            group = [tuple(analyzer.term(w).encode() for w in analyzer.words(t)) for t in texts]
            for member in group:
                by_member.setdefault(member, []).append(group)
        return by_member


def checked_groups(groups: object, analyzer: Analyzer) -> list[list[str]]:
    checked = list(map(listed, listed(groups)))
    for group in checked:
        if not 2 <= len(group) <= MAX_GROUP or not all(isinstance(text, str) for text in group):
            raise InputError(
                f"Synonyms are lists of 2 to {MAX_GROUP} strings, as in [['tv', 'television']]."
                f" This is not one: {group!r:.80}."
            )
        for text in group:
            if not 0 < len(analyzer.words(text)) <= MAX_WORDS:
                raise InputError(f"A synonym needs 1 to {MAX_WORDS} words, unlike {text!r:.80}.")
    if (count := sum(map(len, checked))) > MAX_SYNONYMS:
        raise LimitError(f"These are {count:,} synonyms; the limit is {MAX_SYNONYMS:,}.")
    return checked
