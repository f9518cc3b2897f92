"""Where words start and end, with no dictionary."""

import re
from functools import cache
from itertools import chain, pairwise
from unicodedata import category

Span = tuple[int, int]

HAN = "\u2f00-\u2fd5\u3005-\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Scripts whose spaces, if they have any, do not mark off words.
_UNSPACED = (
    HAN
    + "\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9d"  # kana
    + "\u1100-\u11ff\u3131-\u318e\uac00-\ud7a3"  # Hangul
    + "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u0eb2\u0eb3\u0ec0-\u0ec6"  # Thai, Lao
    + "\u1000-\u102a\u1780-\u17b3"  # Myanmar, Khmer
)
_SPACE_FOR_PUNCTUATION = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def _word_pattern(letter: str, rest: str) -> str:
    """A word, which may be c++, c#, e.g. or i.e., or end in an English clitic."""
    signs = "(?<=[A-Za-zＡ-Ｚａ-ｚ])(?:[+＋]{2}|[#＃](?![A-Za-zＡ-Ｚａ-ｚ]))"
    # Cut in two, these would pass for the E of "vitamin E".
    latin = f"(?:(?<=[Ee])\\.[Gg]|(?<=[Ii])\\.[Ee])(?!{letter})"
    clitic = f"['’](?i:[stdm]|ll|re|ve)(?!{letter})"
    ending = f"(?<!{letter}.)(?:{signs}|{latin})|{clitic}"
    return f"{letter}++{rest}(?:(?=[+＋#＃'’.])(?:{ending}))?"


@cache
def _ascii_word() -> re.Pattern[str]:
    return re.compile(_word_pattern("[A-Za-z0-9]", ""))


# The other patterns take milliseconds to compile, so each waits for a text that needs it.
@cache
def _mark() -> str:
    """To `re`, combining marks are not word characters, and it has no class for them."""
    codes = chain(range(0x300, 0x3100), range(0xA600, 0xAC00), range(0xFB00, 0x10000))
    marks = "".join(c for c in map(chr, codes) if category(c)[0] == "M")
    return f"[{marks}\xad\u200c\u200d\u2060\uff9e\uff9f\U000e0100-\U000e01ef]"


def _marked_word(letter: str) -> str:
    return _word_pattern(letter, f"(?:{_mark()}++{letter}*+)*+")


@cache
def _spaced_word() -> re.Pattern[str]:
    return re.compile(_marked_word("[^\\W_]"))


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]")


@cache
def _character() -> re.Pattern[str]:
    # Decomposed Hangul spells one syllable with two or three letters.
    return re.compile(f"[{_UNSPACED}][\u1160-\u11ff]*+{_mark()}*+")


@cache
def _word_or_run() -> re.Pattern[str]:
    word = _marked_word(f"[^\\W_{_UNSPACED}]")
    return re.compile(f"{word}|((?:{_character().pattern})++)")


def words(text: str) -> list[str]:
    """The text of each of `spans`, by the quickest way that this text allows."""
    if text.isascii():
        lower = text.lower()
        if "'" in text or "#" in text or "++" in text or "e.g" in lower or "i.e" in lower:
            return _ascii_word().findall(text)
        return text.encode().translate(_SPACE_FOR_PUNCTUATION).decode().split()
    if _unspaced().search(text):
        return [text[start:end] for start, end in spans(text)]
    return _spaced_word().findall(text)


def spans(text: str) -> list[Span]:
    """Runs of letters and digits; in unspaced scripts, overlapping pairs of characters."""
    if text.isascii():
        return [match.span() for match in _ascii_word().finditer(text)]
    if not _unspaced().search(text):
        return [match.span() for match in _spaced_word().finditer(text)]
    found: list[Span] = []
    for match in _word_or_run().finditer(text):
        run = list(_character().finditer(text, *match.span())) if match.lastindex else []
        if len(run) > 1:
            found += [(first.start(), second.end()) for first, second in pairwise(run)]
        else:
            found.append(match.span())
    return found


def pieces(word: str) -> list[str]:
    """The characters of a pair, so that a query of one character finds it."""
    characters = _character().findall(word) if _unspaced().search(word) else []
    return characters if len(characters) > 1 else []
