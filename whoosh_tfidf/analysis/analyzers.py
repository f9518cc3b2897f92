"""The Whoosh analyzer."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from whoosh.analysis import Token, Tokenizer

from whoosh_tfidf.analysis import folding
from whoosh_tfidf.analysis.stemming import STEMMED_LANGUAGES, ThreadStemmer
from whoosh_tfidf.analysis.stopwords import STOP_WORDS
from whoosh_tfidf.errors import InputError

Span = tuple[int, int]

LANGUAGES = (*sorted((*STEMMED_LANGUAGES, "zh")), "none")


def analyzer(language: str | None = "en") -> "Analyzer":
    """The Whoosh analyzer for an ISO 639-1 code. `None` and "none" do not stem."""
    code = str(language).lower()
    if code not in LANGUAGES:
        raise InputError(
            f"Unknown language {language!r}. Use one of: {', '.join(LANGUAGES)}. "
            "'none' does not stem, and suits any language."
        )
    return _shared(code)


@cache
def settled_chinese(former: str) -> "Analyzer":
    """The Chinese analyzer of an index that is known to fold these `variants` in the former way."""
    return ChineseAnalyzer(former)


# Schemas pickle these names, so they must outlive any change to the files behind them.
analyzer.__module__ = settled_chinese.__module__ = "whoosh_tfidf.analysis"


@cache
def _shared(language: str) -> "Analyzer":
    # Whoosh unpickles the schema for each searcher, which must not load a stemmer each time.
    if language == "zh":
        return ChineseAnalyzer(None)
    return (_StemmingAnalyzer if language in STEMMED_LANGUAGES else Analyzer)(language)


class Analyzer(Tokenizer):
    """Text to Whoosh tokens or, faster, to words and then each word to its terms.

    Get one from `analyzer`. It keeps every word, and threads may share it. What it makes of a
    word depends on that word alone, so callers may memoise `term`, `parts` and `fold`.
    """

    former: str | None = None  # Only Chinese has it: see `settled_chinese`.

    def __init__(self, language: str) -> None:
        self.language = language

    def words(self, text: str) -> list[str]:
        """The words as written, one for each position."""
        return self._cutter.words(text)

    def spans(self, text: str) -> list[Span]:
        """Where each of `words` starts and ends. Neighbours overlap in unspaced scripts."""
        edges = self.edges(text)
        return list(zip(edges[::2], edges[1::2], strict=True))

    def edges(self, text: str) -> memoryview:
        """`spans` as one row of 32-bit numbers."""
        return self._cutter.edges(text)

    def fold(self, word: str) -> str:
        """The word without case, accents or width, and not stemmed."""
        return folding.fold(word)

    def term(self, word: str) -> str:
        """What the word is indexed and searched as. Never empty."""
        return self.fold(word)

    def parts(self, word: str) -> tuple[str, ...]:
        """Further terms that are indexed at the word's position, such as 管理 for 管理员."""
        if word.isascii() or not (pieces := self._cutter.pieces(word)):
            return ()
        whole = self.term(word)
        return tuple(part for part in dict.fromkeys(map(self.term, pieces)) if part != whole)

    def prefix(self, word: str) -> str:
        """How terms begin when their words begin with `word`: "comput" for "computer"."""
        folded = self.fold(word)
        if not folded.isalpha():
            return folded
        stem = self.term(word)
        # A stemmer may rewrite the last letter: "analy" is "anali", but "analysis" keeps its y.
        return stem[:-1] if not folded.startswith(stem) and folded.startswith(stem[:-1]) else stem

    @cached_property
    def stop_terms(self) -> frozenset[str]:
        """The terms that a query can do without, as long as it has others."""
        return frozenset(map(self.term, STOP_WORDS.get(self.language, "").split()))

    @cached_property
    def _cutter(self) -> Any:
        """Loaded at first use, which a search of an index with another analyzer never makes."""
        from whoosh_tfidf.analysis.characters import character_kinds
        from whoosh_tfidf.analysis.chinese import dictionary
        from whoosh_tfidf.kernels.cutting import Cutter

        chinese = dictionary(self.former or "").cut if self.language == "zh" else None
        return Cutter(character_kinds(), chinese)

    def __call__(
        self,
        value: str,
        positions: bool = False,
        chars: bool = False,
        keeporiginal: bool = False,
        start_pos: int = 0,
        start_char: int = 0,
        tokenize: bool = True,
        no_morph: bool = False,
        mode: str = "",
        **kwargs: Any,
    ) -> Iterator[Token]:
        if not isinstance(value, str):
            raise TypeError(f"Text to analyse must be a str, not {type(value).__name__}.")
        token = Token(positions, chars, mode=mode, **kwargs)
        # Whoosh's spelling fields say "nomorph".
        if no_morph or kwargs.get("nomorph"):
            term = self.fold
        else:
            term = self.term if tokenize else self.prefix
        with_parts = tokenize and mode == "index"
        spans = self.spans(value) if tokenize else [(0, len(value))]
        for position, (start, end) in enumerate(spans, start_pos):
            word = value[start:end]
            for text in (term(word), *self.parts(word)) if with_parts else (term(word),):
                # Filters change the one token in place, so every attribute is set each time.
                token.text, token.boost, token.stopped = text, 1.0, False
                if keeporiginal or not tokenize:
                    token.original = word
                if positions:
                    token.pos = position
                if chars:
                    token.startchar, token.endchar = start_char + start, start_char + end
                yield token

    def clean(self) -> None:
        """Whoosh's call to drop caches. There are none to drop."""

    def __reduce__(self) -> tuple[Any, ...]:
        return analyzer, (self.language,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Analyzer) and self.language == other.language

    def __hash__(self) -> int:
        return hash(self.language)

    def __repr__(self) -> str:
        return f"analyzer({self.language!r})"


class _StemmingAnalyzer(Analyzer):
    is_morph = True

    @cached_property
    def _stemmer(self) -> ThreadStemmer:
        return ThreadStemmer(self.language)

    def term(self, word: str) -> str:
        return self._stemmer.stem(word)


class ChineseAnalyzer(Analyzer):
    def __init__(self, former: str | None) -> None:
        from whoosh_tfidf.analysis.chinese import dictionary

        super().__init__("zh")
        self.former = former
        self._dictionary = dictionary(former or "")

    def __reduce__(self) -> tuple[Any, ...]:
        return super().__reduce__() if self.former is None else (settled_chinese, (self.former,))

    def fold(self, word: str) -> str:
        return self._dictionary.fold(word)

    def parts(self, word: str) -> tuple[str, ...]:
        if self._dictionary.is_chinese(word):
            return self._dictionary.parts(word)
        return super().parts(word)
