"""Where words start and end."""

from collections.abc import Callable, Iterator
from enum import IntFlag
from typing import Any

import cython


class Kind(IntFlag):
    """What a character is. One of no kind separates words."""

    LETTER = 1  # Or a digit, in a script that puts spaces between its words.
    MARK = 2  # Belongs to the character before it.
    UNSPACED = 4
    HAN = 8


_LETTER = cython.declare(cython.int, Kind.LETTER.value)
_MARK = cython.declare(cython.int, Kind.MARK.value)
_UNSPACED = cython.declare(cython.int, Kind.UNSPACED.value)
_HAN = cython.declare(cython.int, Kind.HAN.value)
_CLITICS = ("s", "ſ", "t", "d", "m", "ll", "re", "ve")


@cython.final
@cython.cclass
class Cutter:
    """Finds runs of letters and, in unspaced scripts, overlapping pairs of characters.

    `dictionary` gives Chinese real words instead. It takes runs of Chinese characters with a space
    between them, and returns those words and spaces. Only the words' lengths matter.
    """

    kinds: cython.uchar[::1]
    paired: cython.int  # The kinds that are cut into pairs.
    dictionary: Any

    def __init__(
        self, kinds: bytearray, dictionary: Callable[[str], list[str]] | None = None
    ) -> None:
        if len(kinds) != 0x110000:
            raise ValueError("Each code point needs a kind.")
        self.kinds = kinds
        self.paired = _UNSPACED if dictionary else _UNSPACED | _HAN
        self.dictionary = dictionary

    def words(self, text: object) -> list[str]:
        cursor: _Cursor = _open(self, text)
        found = []
        while cursor.advance():
            found.append(cursor.text[cursor.start : cursor.end])
        return found

    def edges(self, text: object) -> memoryview:
        """The start and the end of each word in turn."""
        cursor: _Cursor = _open(self, text)
        room = memoryview(bytearray(8 * cursor.size)).cast("I")
        edges: cython.uint[::1] = room
        count: cython.Py_ssize_t = 0
        while cursor.advance():
            edges[count], edges[count + 1] = cursor.start, cursor.end
            count += 2
        return room[:count]

    def pieces(self, word: object) -> list[str]:
        """The characters of a pair, so that a query of one character finds it."""
        cursor: _Cursor = _open(self, word)
        at: cython.Py_ssize_t
        found = []
        while cursor.end < cursor.size:
            at = cursor.end
            cursor.end += 1
            if cursor.kind(at) & self.paired:
                cursor.end = cursor.character_end(at)
                found.append(cursor.text[at : cursor.end])
        return found if len(found) > 1 else []

    def is_chinese(self, word: object) -> bool:
        cursor: _Cursor = _open(self, word)
        while cursor.kind(cursor.end) & _HAN:
            cursor.end += 1
        return 0 < cursor.end == cursor.size


@cython.final
@cython.cclass
class _Cursor:
    cutter: Cutter
    text: str
    size: cython.Py_ssize_t
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    resume: cython.Py_ssize_t  # Where to look for the next word. It is always past `start`.
    chinese: Iterator[str] | None  # The dictionary's words from here on.

    @cython.cfunc
    @cython.exceptval(-1)
    def advance(self) -> cython.bint:
        """Move `start` and `end` to the next word, if there is one."""
        at: cython.Py_ssize_t = self.resume
        while at < self.size and not self.cutter.kinds[ord(self.text[at])] & ~_MARK:
            at += 1
        if at >= self.size:
            return False
        self.start = at
        if self.kind(at) & _LETTER:
            while at < self.size and self.cutter.kinds[ord(self.text[at])] & (_LETTER | _MARK):
                at += 1
            if at < self.size and self.text[at] in "'’+＋#＃.":
                at += self.ending_size(at)
            self.end = self.resume = at
        elif self.kind(at) & self.cutter.paired:
            self.end = self.resume = at = self.character_end(at)
            if self.kind(at) & self.cutter.paired:
                self.end = self.character_end(at)
                self.resume = at if self.kind(self.end) & self.cutter.paired else self.end
        else:
            self.end = self.resume = min(at + self.next_chinese_size(), self.size)
        return True

    @cython.cfunc
    @cython.exceptval(-1)
    def ending_size(self, at: cython.Py_ssize_t) -> cython.int:
        """How far a word goes on past its letters: c++, c#, e.g, i.e, or an English clitic."""
        sign: cython.Py_UCS4 = self.character(at)
        if sign in "'’":
            size: cython.int = 2 if self.kind(at + 2) & _LETTER else 1
            is_clitic = self.text[at + 1 : at + 1 + size].lower() in _CLITICS
            return 1 + size if is_clitic and not self.kind(at + 1 + size) & _LETTER else 0
        if self.kind(at - 2) & _LETTER:
            return 0
        if sign == ".":
            # Cut in two, these would pass for the E of "vitamin E".
            is_latin = self.text[at - 1 : at + 2].lower() in ("e.g", "i.e")
            return 2 if is_latin and not self.kind(at + 2) & _LETTER else 0
        if not _is_a_to_z(self.character(at - 1)):
            return 0
        if sign in "+＋":
            return 2 if self.character(at + 1) in "+＋" else 0
        return 0 if _is_a_to_z(self.character(at + 1)) else 1

    @cython.cfunc
    @cython.exceptval(-1)
    def character_end(self, at: cython.Py_ssize_t) -> cython.Py_ssize_t:
        at += 1
        # Decomposed Hangul spells one syllable with two or three letters.
        while 0x1160 <= ord(self.character(at)) <= 0x11FF:
            at += 1
        while self.kind(at) & _MARK:
            at += 1
        return at

    @cython.cfunc
    @cython.exceptval(-1)
    def next_chinese_size(self) -> cython.Py_ssize_t:
        if self.chinese is None:
            self.chinese = iter(self.cutter.dictionary(self.chinese_runs()))
        word: str = next(self.chinese)
        return max(len(next(self.chinese) if word == " " else word), 1)

    @cython.cfunc
    def chinese_runs(self) -> str:
        runs = []
        start: cython.Py_ssize_t = 0
        at: cython.Py_ssize_t
        for at in range(self.size + 1):
            if not self.kind(at) & _HAN:
                if at > start:
                    runs.append(self.text[start:at])
                start = at + 1
        return " ".join(runs)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def kind(self, at: cython.Py_ssize_t) -> cython.int:
        return self.cutter.kinds[ord(self.text[at])] if 0 <= at < self.size else 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def character(self, at: cython.Py_ssize_t) -> cython.Py_UCS4:
        return self.text[at] if at < self.size else " "


@cython.cfunc
def _open(cutter: Cutter, text: object) -> _Cursor:
    cursor: _Cursor = _Cursor.__new__(_Cursor)
    cursor.cutter = cutter
    cursor.text = text if type(text) is str else str.__str__(text)  # A subclass's plain value.
    cursor.size = len(cursor.text)
    cursor.start = cursor.end = cursor.resume = 0
    cursor.chinese = None
    return cursor


@cython.cfunc
def _is_a_to_z(letter: cython.Py_UCS4) -> cython.bint:
    code: cython.int = ord(letter)
    if code > 0xFF00:  # The full-width forms are in the order of ASCII.
        code -= 0xFEE0
    return ord("a") <= code <= ord("z") or ord("A") <= code <= ord("Z")
