"""Plain query text to terms, a word at a time, so that each word is analysed only once."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from whoosh import analysis
from whoosh.analysis.analyzers import CompositeAnalyzer
from whoosh.fields import FieldType
from whoosh.lang import stemmer_for_language

from whoosh_tfidf.analysis.analyzers import Analyzer

Step = Callable[[str], str | None]

_DEFAULT_PATTERNS = (r"\w+(\.?\w+)*", r"[\w\*]+(\.?[\w\*]+)*")  # Whoosh's, and its forks'.


class WordRules(NamedTuple):
    split: Callable[[str], list[str]]
    term: Step  # None for a word that the analyzer drops.


def word_rules(field: FieldType) -> WordRules | None:
    """The field's analysis as two functions, if it is known to treat each word on its own."""
    plain = type(field).process_text is FieldType.process_text
    if not plain or type(field).tokenize is not FieldType.tokenize:
        return None
    if isinstance(field.analyzer, Analyzer):
        return WordRules(field.analyzer.words, field.analyzer.term)
    if type(field.analyzer) is CompositeAnalyzer:
        tokenizer, *filters = field.analyzer.items
    else:
        tokenizer, filters = field.analyzer, []
    steps = [step for filter_ in filters if (step := _step(filter_))]
    if (
        type(tokenizer) is not analysis.RegexTokenizer
        or tokenizer.gaps
        or len(steps) < len(filters)
    ):
        return None
    pattern = tokenizer.expression
    if pattern.pattern in _DEFAULT_PATTERNS:
        # Without the group, which findall() would return in place of the word.
        pattern = re.compile(pattern.pattern.replace(r"(\.?", r"(?:\."), pattern.flags)

    def term(word: str) -> str | None:
        for step in steps:
            if (word := step(word)) is None:  # type: ignore[assignment]
                return None
        return word

    return None if pattern.groups else WordRules(pattern.findall, term)


def _step(filter_: Any) -> Step | None:
    kind = type(filter_)
    if kind is analysis.LowercaseFilter:
        return str.lower
    if kind is analysis.CharsetFilter:
        return lambda word: word.translate(filter_.charmap)
    if kind is analysis.StopFilter:
        stops, low, high = filter_.stops, filter_.min, filter_.max or float("inf")
        return lambda word: word if low <= len(word) <= high and word not in stops else None
    if kind is analysis.StemFilter:
        # Not the filter's own cached function, which threads cannot share.
        stem = stemmer_for_language(filter_.lang) if filter_.lang else filter_.stemfn
        return lambda word: word if word in filter_.ignore else stem(word)
    return None
