"""Words and phrases that stand for each other."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.errors import InputError, LimitError
from whoosh_tfidf.query.syntax import Clause, Synonym
from whoosh_tfidf.query.values import listed

WEIGHT = 0.7  # The word as it was typed is the likelier one.
MAX_SYNONYMS, MAX_GROUP, MAX_WORDS = 100_000, 100, 16

Terms = tuple[bytes, ...]
Rarity = Callable[[Terms], float]


class Synonyms:
    def __init__(self, groups: list[list[str]], analyzer: Analyzer) -> None:
        self.groups, self._analyzer = groups, analyzer

    def attached(self, clauses: list[Clause], rarity: Rarity) -> list[Clause]:
        """The clauses, with what stands for each of their words. A quoted phrase is as written."""
        # Any other clause breaks a sequence of loose words.
        loose = [term if clause.is_loose else b"" for clause in clauses for term in clause.terms]
        found, attached = self._along(loose, rarity), []
        for clause in clauses:
            own = tuple(islice(found, len(clause.terms)))
            if clause.kind == "words" and not clause.is_loose:
                own = (self._of(clause.terms, rarity),) * len(own)
            attached.append(clause._replace(synonyms=own) if any(own) else clause)
        return attached

    def _along(self, terms: Sequence[bytes], rarity: Rarity) -> Iterator[tuple[Synonym, ...]]:
        """For each term: what stands for the longest known sequence that it is in."""
        at = 0
        while at < len(terms):
            sizes = range(min(MAX_WORDS, len(terms) - at), 0, -1)
            size = next((n for n in sizes if tuple(terms[at : at + n]) in self._by_member), 1)
            yield from [self._of(tuple(terms[at : at + size]), rarity)] * size
            at += size

    def _of(self, typed: Terms, rarity: Rarity) -> tuple[Synonym, ...]:
        """One that is rarer than what was typed does not count for more by that."""
        others = {other: None for group in self._by_member.get(typed, ()) for other in group}
        return tuple(
            Synonym(other, WEIGHT * min(1, rarity(typed) / rarity(other)))
            for other in others
            if other != typed
        )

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
