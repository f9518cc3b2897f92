"""What to offer in place of what was typed: a corrected query, and completions."""

from whoosh_tfidf.backends.folder.snapshot import Snapshot
from whoosh_tfidf.backends.folder.vocabulary import Vocabulary
from whoosh_tfidf.collection.query import Unknown
from whoosh_tfidf.collection.syntax import check_query

_MOST_CORRECTIONS = 10


def corrected(text: str, unknown: list[Unknown], vocabulary: Vocabulary) -> str | None:
    """The query with its operators and known words as they were typed."""
    pieces: list[str] = []
    done = 0
    for word, clause in unknown[:_MOST_CORRECTIONS]:
        start = text.find(word, max(done, clause.start))
        if start >= 0 and (better := vocabulary.correction(word)):
            if word[0].isupper():
                better = better.upper() if word.isupper() else better.capitalize()
            pieces += text[done:start], better
            done = start + len(word)
    return "".join(pieces) + text[done:] if pieces else None


def completions(snapshot: Snapshot, text: str, limit: int) -> list[str]:
    """The text with its last word finished in each of the commonest ways."""
    check_query(text)
    spans = snapshot.analyzer.spans(text)
    if not spans or spans[-1][1] < len(text):
        return []
    start = spans[-1][0]
    return [text[:start] + word for word in snapshot.vocabulary.completions(text[start:], limit)]
