"""Snowball stemmers, applied to folded words."""

import threading
from collections.abc import Callable

from whoosh_tfidf.analysis.folding import LONGEST_TERM, fold

# fmt: off
STEMMED_LANGUAGES = (
    "ar", "ca", "cs", "da", "de", "el", "en", "eo", "es", "et", "eu", "fa", "fi", "fr", "ga", "hi",
    "hu", "hy", "id", "it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "st", "sv", "ta",
    "tr", "yi",
)
# fmt: on

# Words are folded before they are stemmed, or typing one without its accents could change its
# stem. Snowball knows these endings only with their accents, so they get them back first.
_ACCENTED_ENDINGS = {
    "cs": "ům ých ými ého ému ách ích ové ová ový",
    "es": "ación ución ía ías ían íamos ábamos ió ará arán aría arían",
    "fr": "ée ées èrent ière ières ité ités",
    "it": "ità",
    "pl": """
        ów iów ać ić eć ał ała ało ały ałem ałam ałeś ałaś ił iła iło iły iłem iłam iłeś iłaś
        ają ając ająca ające ający ającego ającej ających ającym ającymi
        aliśmy ałyśmy aliście ałyście iliśmy iłyśmy iliście iłyście
    """,
    "pt": "ação ações ução uções ência ências ável ível",
}
_SHORTEST_ROOT = 3

# Polish stacks up more suffixes than Snowball takes off (komputerze keeps its z).
_LONGEST_STEM = {"pl": 8}


class ThreadStemmer(threading.local):
    """One language's stemmer. PyStemmer is not thread-safe, so each thread gets its own."""

    def __init__(self, language: str) -> None:
        import Stemmer

        # PyStemmer's cache costs more than it saves.
        snowball = Stemmer.Stemmer(language, 0).stemWord
        self.stem = _folding_first(snowball, language)


def _folding_first(snowball: Callable[[str], str], language: str) -> Callable[[str], str]:
    endings = {fold(ending): ending for ending in _ACCENTED_ENDINGS.get(language, "").split()}
    sizes = sorted({len(ending) for ending in endings}, reverse=True)
    longest = _LONGEST_STEM.get(language)

    def accented(word: str) -> str:
        for size in sizes:
            if len(word) >= size + _SHORTEST_ROOT and word[-size:] in endings:
                return word[:-size] + endings[word[-size:]]
        return word

    def stem(word: str) -> str:
        is_plain = word.isascii() and "'" not in word and len(word) <= LONGEST_TERM
        word = word.lower() if is_plain else fold(word)  # Most words are spared the call.
        if endings:
            word = accented(word)
        root = snowball(word) or word
        if not root.isascii():
            root = fold(root)
        return root[:longest] if longest and root.isalpha() else root

    return stem
