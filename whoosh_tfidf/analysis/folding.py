"""One spelling for words that differ only in case, accents, width or normal form."""

import re
from unicodedata import normalize

LONGEST_TERM = 255

# Marks that writers add or omit at will. The vowel signs of Indic scripts and Thai are not
# among them: those tell words apart.
_OPTIONAL = (
    (0x00AD, 0x00AD),  # soft hyphen
    (0x0300, 0x036F),  # Latin, Greek and Cyrillic accents
    (0x0591, 0x05C7),  # Hebrew points
    (0x0640, 0x0640),  # Arabic tatweel
    (0x064B, 0x065F),  # Arabic vowels and hamza
    (0x0670, 0x0670),
    (0x200C, 0x200D),  # zero-width joiners
    (0x2060, 0x2060),
    (0x20D0, 0x20FF),  # marks on symbols, such as the keycap
    (0xFE00, 0xFE0F),  # variation selectors
    (0xE0100, 0xE01EF),
)
_PLAIN = {code: "" for first, last in _OPTIONAL for code in range(first, last + 1)} | {
    # Unicode does not decompose these.
    ord(letter): plain
    for letter, plain in zip(
        "łøđðħıæœþ’", ("l", "o", "d", "d", "h", "i", "ae", "oe", "th", "'"), strict=True
    )
}
_CLITIC = re.compile(r"(?<=.)'(?:(?:s|d|m|ll|re|ve)$|(?=t$))")


def fold(word: str) -> str:
    """The word in lower case without accents or a clitic: "Zoë’s" is "zoe", "don't" "dont"."""
    folded = word.lower() if word.isascii() else _fold_unicode(word)
    if "'" in folded:
        folded = _CLITIC.sub("", folded)
    return folded[:LONGEST_TERM]


def _fold_unicode(word: str) -> str:
    # Normalising takes quadratic time on a long run of marks.
    word = word[: 4 * LONGEST_TERM]
    letters = normalize("NFKD", normalize("NFKD", word).casefold())
    # Unicode spells й as и with an accent, but it is a letter of its own.
    letters = letters.replace("и\u0306", "й")
    return normalize("NFC", letters.translate(_PLAIN)).strip() or word
