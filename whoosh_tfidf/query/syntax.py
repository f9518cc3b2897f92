"""What people type into a search box, as clauses. Any text can be parsed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.errors import LimitError

MAX_QUERY_CHARACTERS = 20_000
MAX_QUERY_WORDS = 2_000
MAX_OPERATORS = 128
MAX_PREFIXES = 16

_QUOTES = '"“”„«»＂「」『』'
_CLAUSE = rf"""
    (?: (?<!\S) (?P<sign>[+-])? (?: (?P<name>(?i:NAMES)) [:：] (?=\S) )? )?
    (?: (?<![0-9]) [{_QUOTES}] (?P<phrase>[^{_QUOTES}]*+) [{_QUOTES}]  # After a digit it is inches.
      | (?P<run>[^\s{_QUOTES}]++) )
    """
_RUN = re.compile(r"\S+")
# Not an option (-m, --help), a number (-1) or an aside (-like this-).
_SIGNED = re.compile(r"(?:[^\W\d_]\S+|[^\W\x00-\x7f])(?<!-)")
_PREFIX = re.compile(r"([^*]*[^\s*])\*[.,;!?)]*")
_CLOSING = ".,;?？。"
_SENTENCE_WORDS = 4


class Synonym(NamedTuple):
    terms: tuple[bytes, ...]
    weight: float


class Clause(NamedTuple):
    """A run of text without spaces, or a quoted phrase."""

    words: list[str]  # As written; never empty.
    terms: tuple[bytes, ...]
    start: int  # Where its text begins in the query.
    sign: str = ""
    field: str = ""  # The only one to look in.
    kind: Literal["words", "phrase", "prefix", "quotation"] = "words"
    option: str = ""  # Its text with the dash, if it excludes and could be an option: -xzf.
    synonyms: tuple[tuple[Synonym, ...], ...] = ()  # For each term, if any has some.

    @property
    def is_loose(self) -> bool:
        """Whether any of its words will do."""
        return not self.sign and not self.field and self.kind in ("words", "quotation")

    @property
    def whole_terms(self) -> tuple[bytes, ...]:
        """Without that of a word that is only begun."""
        return self.terms[:-1] if self.kind == "prefix" else self.terms


def check_query(text: object) -> None:
    if not isinstance(text, str):
        raise TypeError(f"A query must be a string, not {type(text).__name__}.")
    if len(text) > MAX_QUERY_CHARACTERS:
        raise LimitError(
            f"The query has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}."
            " To search with a whole document, use similar()."
        )


def parse_plain(text: str, analyzer: Analyzer) -> list[Clause]:
    """With no operators."""
    check_query(text)
    clauses = [
        Clause(words, tuple([analyzer.term(word).encode() for word in words]), run.start())
        for run in _RUN.finditer(text)
        if (words := analyzer.words(run[0]))
    ]
    _check_size(clauses)
    return clauses


def parse(text: str, analyzer: Analyzer, fields: Mapping[str, str]) -> list[Clause]:
    """Amid a sentence, a dash before a word excludes nothing and a phrase is only a "quotation".

    `fields` has the index's field for each name that may stand before a colon.
    """
    check_query(text)
    found = [
        (match, words)
        for match in _clause_pattern(*fields).finditer(text)
        if (words := analyzer.words(match["phrase"] or match["run"] or ""))
    ]
    prose = [match.start() for match, _ in found if match["run"] and not match["sign"]]
    sentence = (
        bool(prose)
        and text.rstrip().endswith(("?", ".", "？", "。"))
        and sum(len(words) for _, words in found) >= _SENTENCE_WORDS
    )
    clauses = []
    for match, words in found:
        sign, name, phrase, run = match.groups("")
        field = name and _field_named(name, fields)
        if sign == "-" and not (phrase or field):
            amid = sentence and prose[0] < match.start() < prose[-1]
            if amid or not _SIGNED.fullmatch(run.rstrip(_CLOSING)):
                sign = ""
        if sign == "+" and sentence and run[:1].isdigit():
            sign = ""
        terms = tuple([analyzer.term(word).encode() for word in words])
        clause = Clause(words, terms, match.start("phrase" if phrase else "run"), sign, field)
        if phrase:
            loose = sentence and not sign and not field
            clause = clause._replace(kind="quotation" if loose else "phrase")
        elif "*" in run and (prefix := _PREFIX.fullmatch(run)) and prefix[1].endswith(words[-1]):
            named = sentence and len(words[-1]) == 1  # The A* algorithm.
            clause = clause._replace(kind="words" if named else "prefix")
        elif sign == "-" and not field:
            clause = clause._replace(option=f"-{run.rstrip(_CLOSING)}")
        clauses.append(clause)
    _check_size(clauses)
    return clauses


@lru_cache(maxsize=64)
def _clause_pattern(*names: str) -> re.Pattern[str]:
    return re.compile(_CLAUSE.replace("NAMES", "|".join(map(re.escape, names))), re.VERBOSE)


def _field_named(typed: str, fields: Mapping[str, str]) -> str:
    alike = (name for name in fields if re.fullmatch(re.escape(name), typed, re.IGNORECASE))
    return fields[typed if typed in fields else next(alike)]


def _check_size(clauses: list[Clause]) -> None:
    if (words := sum(len(clause.words) for clause in clauses)) > MAX_QUERY_WORDS:
        raise LimitError(
            f"The query has {words:,} words; the limit is {MAX_QUERY_WORDS:,}."
            " To search with a whole document, use similar()."
        )
    if words > MAX_OPERATORS and sum(not clause.is_loose for clause in clauses) > MAX_OPERATORS:
        raise LimitError(f"The query has more than {MAX_OPERATORS} operators. Use fewer.")
    if words > MAX_PREFIXES and sum(clause.kind == "prefix" for clause in clauses) > MAX_PREFIXES:
        raise LimitError(f"The query has more than {MAX_PREFIXES} prefixes. Use fewer asterisks.")
