"""Chinese words, from the dictionaries of the `zh` extra."""

import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate, pairwise
from unicodedata import normalize

from whoosh_tfidf.analysis import cutting, folding
from whoosh_tfidf.analysis.cutting import HAN, Span

_RUN = re.compile(f"[{HAN}]+")
# A run of Chinese characters, or what lies between two runs if it has a word in it.
_STRETCH = re.compile(f"([{HAN}]+)|(\\w[^{HAN}]*)")


class _Simplified(dict[int, str]):
    """A `str.translate` table, filled as characters are met.

    Going one character at a time keeps offsets, and folds a word alike in any context.
    """

    def __init__(self, convert: Callable[[str], str]) -> None:
        # OpenCC leaves Taiwan's way to write the particle 着.
        super().__init__({ord("著"): "着"})
        self._convert = convert

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _RUN.match(character):
            simpler = self._convert(normalize("NFKC", character))
            if simpler != character:
                character = self[ord(simpler[0])]
        self[code] = character
        return character


class Dictionary:
    """Cuts as `cutting` does, but Chinese characters into real words."""

    def __init__(self) -> None:
        try:
            import opencc
            import rjieba
        except ImportError as error:
            raise ImportError(
                'Chinese analysis needs the "zh" extra. '
                'In the project\'s folder, run: pip install ".[zh]"'
            ) from error
        self._jieba = rjieba
        self._simplified = _Simplified(opencc.OpenCC("t2s").convert)
        self._is_noun = cache(lambda character: rjieba.tag(character)[0][1] == "n")
        self.is_chinese = _RUN.fullmatch

    def fold(self, word: str) -> str:
        # Chinese characters have no case or accents.
        plain = word[: folding.LONGEST_TERM] if self.is_chinese(word) else folding.fold(word)
        return self.simplify(plain)

    def simplify(self, text: str) -> str:
        return text.translate(self._simplified)

    def words(self, text: str) -> list[str]:
        found: list[str] = []
        all_simple = self.simplify(text) == text
        for run, other in _STRETCH.findall(text):
            if other:
                found += cutting.words(other)
            elif all_simple or (simple := self.simplify(run)) == run:
                found += self._jieba.cut(run)
            else:
                found += [run[start:end] for start, end in self._cut(simple, 0)]
        return found

    def spans(self, text: str) -> list[Span]:
        found: list[Span] = []
        for match in _STRETCH.finditer(text):
            at = match.start()
            if match[1]:
                found += self._cut(self.simplify(match[0]), at)
            else:
                found += [(at + start, at + end) for start, end in cutting.spans(match[0])]
        return found

    def parts(self, word: str) -> tuple[str, ...]:
        """The dictionary words inside a Chinese word, and the characters that name a thing.

        Those are its nouns and its last character, the head of a compound: 花 in 玫瑰花.
        Indexing every character ranks worse.
        """
        simple = self.simplify(word[: folding.LONGEST_TERM])
        inside = [w for w in self._jieba.cut_all(simple) if len(w) > 1] if len(simple) > 2 else []
        found = dict.fromkeys((*inside, *filter(self._is_noun, simple), simple[-1]))
        found.pop(simple, None)
        return tuple(found)

    def _cut(self, simple: str, start: int) -> list[Span]:
        return list(pairwise(accumulate(map(len, self._jieba.cut(simple)), initial=start)))


@cache
def dictionary() -> Dictionary:
    return Dictionary()
