"""Chinese words, from the dictionaries of the `zh` extra."""

from functools import cache, lru_cache
from unicodedata import normalize

from whoosh_tfidf.analysis import folding
from whoosh_tfidf.analysis.characters import character_kinds
from whoosh_tfidf.analysis.variants import fixed_folds
from whoosh_tfidf.kernels.cutting import Cutter
from whoosh_tfidf.kernels.translation import Translation


class Dictionary:
    """Cuts Chinese characters into real words, and folds them."""

    def __init__(self, former: str) -> None:
        try:
            import opencc
            import rjieba
        except ImportError as error:
            raise ImportError(
                'Chinese analysis needs the "zh" extra. '
                'In the project\'s folder, run: pip install ".[zh]"'
            ) from error
        self._jieba = rjieba
        self._convert = opencc.OpenCC("t2s").convert
        # OpenCC leaves Taiwan's way to write the particle 着.
        self._fixed = {"著": "着", **fixed_folds(former)}
        self.simplify = Translation(self._simplest).apply
        self._is_noun = cache(lambda character: rjieba.tag(character)[0][1] == "n")
        # A text is often cut for several fields, perhaps with a title between them.
        self.cut = lru_cache(2)(lambda runs: rjieba.cut(self.simplify(runs)))
        self.is_chinese = Cutter(character_kinds()).is_chinese

    def fold(self, word: str) -> str:
        # Chinese characters have no case or accents.
        plain = word[: folding.LONGEST_TERM] if self.is_chinese(word) else folding.fold(word)
        return self.simplify(plain)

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

    def _simplest(self, character: str) -> str:
        """Going one character at a time keeps offsets, and folds a word alike in any context."""
        if not self.is_chinese(character):
            return character
        simpler = self._fixed.get(character) or self._convert(normalize("NFKC", character))
        return character if simpler == character else self._simplest(simpler[0])


@cache
def dictionary(former: str) -> Dictionary:
    return Dictionary(former)
