"""Millions of short byte strings, pickles among them, put together by array operations."""

import pickle
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from whoosh_tfidf.arrays import Ints, Mask, starts_of


class Rows(NamedTuple):
    """Byte strings, end to end."""

    data: NDArray[np.uint8]
    sizes: Ints

    def grouped(self, starts: Ints) -> "Rows":
        """Join the rows from each start to the next."""
        return Rows(self.data, np.diff(starts_of(self.sizes)[starts]))

    def only(self, wanted: Mask) -> "Rows":
        """Empty the other rows."""
        return Rows(self.data[wanted.repeat(self.sizes)], self.sizes * wanted)

    def placed(self, where: Mask) -> "Rows":
        """Put the rows at the marked places, and empty rows between them."""
        sizes = np.zeros(len(where), np.intp)
        sizes[where] = self.sizes
        return Rows(self.data, sizes)


def rows_of(strings: Sequence[bytes]) -> Rows:
    sizes = np.fromiter(map(len, strings), np.intp, len(strings))
    return Rows(np.frombuffer(b"".join(strings), np.uint8), sizes)


def packed(count: int, *parts: bytes | tuple[str, NDArray[Any]]) -> Rows:
    """Rows of one width, like struct.pack. A part is a constant, or a dtype and its values."""
    kinds = [f"S{len(part)}" if isinstance(part, bytes) else part[0] for part in parts]
    table = np.empty(count, [(str(number), kind) for number, kind in enumerate(kinds)])
    for number, part in enumerate(parts):
        table[str(number)] = part if isinstance(part, bytes) else part[1]
    return Rows(table.view(np.uint8), np.full(count, table.itemsize))


def joined(*parts: Rows) -> Rows:
    """Row i is row i of each part in turn."""
    sizes = np.stack([part.sizes for part in parts], axis=1)
    owners = np.tile(np.arange(len(parts), dtype=np.uint8), len(sizes)).repeat(sizes.ravel())
    data = np.empty(len(owners), np.uint8)
    for number, part in enumerate(parts):
        data[owners == number] = part.data
    return Rows(data, sum((part.sizes for part in parts[1:]), parts[0].sizes))


def either(first: Mask, if_first: Rows, otherwise: Rows) -> Rows:
    """Merge the rows for the marked places with the rows for the rest."""
    if not len(otherwise.sizes):
        return if_first
    return joined(if_first.placed(first), otherwise.placed(~first))


def pickled_ints(values: Ints) -> Rows:
    """The shortest opcode for each number from 0 to 2**31 - 1."""
    wide = (values > 0xFF).nonzero()[0]
    widest = wide[values[wide] > 0xFFFF]
    sizes = np.full(len(values), 2)
    sizes[wide], sizes[widest] = 3, 5
    starts = starts_of(sizes)
    data = np.full(starts[-1], ord(pickle.BININT1), np.uint8)
    data[1:][starts[:-1]] = values.astype(np.uint8)
    data[starts[wide]] = ord(pickle.BININT2)
    data[starts[widest]] = ord(pickle.BININT)
    for byte, places in ((1, wide), (2, widest), (3, widest)):
        data[starts[places] + 1 + byte] = (values[places].astype(np.int64) >> 8 * byte) & 0xFF
    return Rows(data, sizes)


def pickled_floats(values: NDArray[Any]) -> Rows:
    """Most weights are one digit, which takes 3 bytes as text and 9 in binary."""
    digit = (values >= 0) & (values <= 9) & (values == np.floor(values))
    digits, others = values[digit], values[~digit]
    return either(
        digit,
        packed(len(digits), pickle.FLOAT, ("u1", digits + ord("0")), b"\n"),
        packed(len(others), pickle.BINFLOAT, (">f8", others)),
    )


def bytes_opcodes(sizes: Ints, *then: bytes | tuple[str, NDArray[Any]]) -> Rows:
    """What comes before bytes objects of these sizes in a pickle, and then more `packed` parts."""
    short = sizes <= 0xFF

    def opcodes(opcode: bytes, kind: str, where: Mask) -> Rows:
        rest = (part if isinstance(part, bytes) else (part[0], part[1][where]) for part in then)
        return packed(int(where.sum()), opcode, (kind, sizes[where]), *rest)

    return either(
        short, opcodes(pickle.SHORT_BINBYTES, "u1", short), opcodes(pickle.BINBYTES, "<u4", ~short)
    )
