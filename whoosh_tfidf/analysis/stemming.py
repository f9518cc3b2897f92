"""Snowball stemmers, applied to folded words."""

import threading
from collections.abc import Callable

from whoosh_tfidf.analysis.folding import fold

# fmt: off
STEMMED_LANGUAGES = (
    "ar", "ca", "cs", "da", "de", "el", "en", "eo", "es", "et", "eu", "fa", "fi", "fr", "ga", "hi",
    "hu", "hy", "id", "it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "st", "sv", "ta",
    "tr", "yi",
)
# fmt: on

# Words are folded before they are stemmed, or typing one without its accents could change its
# stem. Snowball knows these endings only with their accents, so they get them back first.
_ACCENTED_ENDINGS: dict[str, str] = {}


class ThreadStemmer(threading.local):
    """`stem` takes a folded word to a folded stem. Each thread has its own PyStemmer object."""

    def __init__(self, language: str) -> None:
        import Stemmer

        # PyStemmer's cache costs more than it saves.
        self._snowball: Callable[[str], str] = Stemmer.Stemmer(language, 0).stemWord
        self._endings = {fold(end): end for end in _ACCENTED_ENDINGS.get(language, "").split()}
        self._sizes = sorted({len(ending) for ending in self._endings}, reverse=True)
        self.stem = self._stem_with_accents if self._endings else self._snowball

    def _stem_with_accents(self, word: str) -> str:
        for size in self._sizes:
            if len(word) > size + 1 and (ending := self._endings.get(word[-size:])):
                return fold(self._snowball(word[:-size] + ending))
        return self._snowball(word)
