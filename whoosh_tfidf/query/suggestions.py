"""What to offer in place of what was typed: a corrected query, and completions."""

from collections.abc import Sequence

from whoosh_tfidf.query.lexicon import Lexicon
from whoosh_tfidf.query.syntax import Clause, check_query

_MOST_CORRECTIONS = 10

Unknown = tuple[str, int]  # A word as it was typed, and where its clause starts.


def unknown_words(clauses: Sequence[Clause], lexicon: Lexicon) -> list[Unknown]:
    stop_terms = lexicon.analyzer.stop_terms
    return [
        (word, clause.start)
        for clause in clauses
        if clause.sign != "-" and not clause.synonyms
        for word, term in zip(clause.words, clause.whole_terms, strict=False)
        if term.decode() not in stop_terms and not lexicon.occurrences(term)
    ]


def corrected(text: str, unknown: list[Unknown], lexicon: Lexicon) -> str | None:
    """The query with its operators and known words as they were typed."""
    pieces: list[str] = []
    done = 0
    for word, clause_start in unknown[:_MOST_CORRECTIONS]:
        start = text.find(word, max(done, clause_start))
        if start >= 0 and (better := lexicon.correction(word)):
            if word[0].isupper():
                better = better.upper() if word.isupper() else better.capitalize()
            pieces += text[done:start], better
            done = start + len(word)
    return "".join(pieces) + text[done:] if pieces else None


def completions(text: str, lexicon: Lexicon, limit: int) -> list[str]:
    """The text with its last word finished in each of the commonest ways."""
    check_query(text)
    spans = lexicon.analyzer.spans(text)
    if not spans or spans[-1][1] < len(text):
        return []
    start = spans[-1][0]
    return [text[:start] + word for word in lexicon.completions(text[start:], limit)]
