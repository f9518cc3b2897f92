"""Bounds what one query may read, before it does.

The limit grows with the collection, so that a query that works today also works next year.
"""

from collections.abc import Sequence

from whoosh_tfidf.errors import LimitError
from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.syntax import Clause
from whoosh_tfidf.query.tree import Expansion, Starting, Term

# Occurrences of words: the larger of a number and a share of all that the collection has.
MAX_OCCURRENCES, MAX_SHARE = 1_000_000, 0.2


def check_cost(clauses: Sequence[Clause], lexicon: Lexicon) -> None:
    """The costliest phrase or prefix is free, but for its repeats: it takes one pass at most."""
    operators = [c for c in clauses if not c.is_loose and (c.kind == "prefix" or c.words[1:])]
    if sum(len(clause.words) for clause in operators) <= 2:
        return
    total = free = 0
    for clause in operators:
        prefix = 0
        if clause.kind == "prefix":
            prefix = lexicon.occurrences_starting(lexicon.analyzer.fold(clause.words[-1]).encode())
        terms = clause.whole_terms
        # A phrase looks for each of its words wherever the rarest one is.
        rarest = min(map(lexicon.occurrences, terms), default=0)
        total += prefix + rarest * len(terms)
        free = max(free, prefix + rarest * len(set(terms)))
    if total - free <= MAX_OCCURRENCES:
        return
    if total - free > (limit := max(MAX_OCCURRENCES, int(MAX_SHARE * lexicon.word_count))):
        raise LimitError(
            f"The query's phrases and prefixes stand for {total:,} words of the collection;"
            f" the limit is {limit + free:,}. Use fewer, longer prefixes, or rarer words."
        )


def affordable_runs(runs: list[tuple[bytes, ...]], lexicon: Lexicon) -> list[tuple[bytes, ...]]:
    """The first runs that can be looked for. The words of the others still count, one by one."""
    total = 0
    for at, run in enumerate(runs):
        if total > MAX_OCCURRENCES:
            return runs[:at]
        total += min(map(lexicon.occurrences, run))
    return runs


def affordable_keywords(
    keywords: list[Term | Expansion], lexicon: Lexicon, depth: int
) -> list[Term | Expansion]:
    """The first keywords that can be walked through `depth` documents.

    Only very common words in very long documents are too many.
    """
    share, total = min(1, depth / max(lexicon.doc_count, 1)), 0
    for at, keyword in enumerate(keywords):
        if isinstance(keyword, Term):
            total += lexicon.occurrences(keyword.term)
        elif isinstance(keyword.pattern, Starting):
            total += lexicon.occurrences_starting(keyword.pattern.start)
        if total * share > MAX_OCCURRENCES:
            return keywords[:at]
    return keywords
