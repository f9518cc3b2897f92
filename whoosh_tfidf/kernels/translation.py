"""Text with each character replaced by another, several times as fast as `str.translate`."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np


@cython.final
@cython.cclass
class Translation:
    """`translate` is asked once about each character, when it is first met."""

    translate: Any
    known: cython.uint[::1]

    def __init__(self, translate: Callable[[str], str]) -> None:
        self.translate = translate
        self.known = np.zeros(0x110000, np.uint32).data

    def apply(self, text: str) -> str:
        pieces = []
        start: cython.Py_ssize_t = 0
        at: cython.Py_ssize_t
        for at in range(len(text)):
            code: cython.uint = ord(text[at])
            if not self.known[code]:
                self.known[code] = ord(self.translate(chr(code)))
            if self.known[code] != code:
                pieces += [text[start:at], chr(self.known[code])]
                start = at + 1
        return "".join(pieces) + text[start:] if pieces else text
