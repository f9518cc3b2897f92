"""Plain text to a field's terms, without the query parser."""

from collections.abc import Callable

from whoosh import fields

from whoosh_tfidf.analysis.queries import word_rules
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.searcher.leaves import term_bytes


def text_to_terms(kind: fields.FieldType) -> Callable[[str], tuple[bytes, ...]]:
    def whole_value(text: str) -> tuple[bytes, ...]:
        term = term_bytes(kind, text) if text.strip() else None
        return (term,) if term else ()

    def analysed(text: str) -> tuple[bytes, ...]:
        words = kind.process_text(text, mode="query")
        return tuple(term for word in words if (term := term_bytes(kind, word)))

    if isinstance(kind, fields.NUMERIC | fields.BOOLEAN):
        return whole_value
    if (rules := word_rules(kind)) is None:
        return analysed

    analyse, is_utf8 = rules.term, type(kind).to_bytes is fields.FieldType.to_bytes

    def term_of(word: str) -> bytes | None:
        if (term := analyse(word)) is None:
            return None
        return term.encode() if is_utf8 and term.isascii() else term_bytes(kind, term)

    split, look_up = rules.split, Cache(term_of).__getitem__
    return lambda text: tuple(filter(None, map(look_up, split(text))))
