"""Postings as the blocks of Whoosh's W3 codec, which are pickles, written opcode by opcode."""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any

import cython

_BLOCK = cython.declare(cython.int, 128)  # Postings in a block, as Whoosh has it.
# Bytes. Most blocks are smaller, and compression would gain next to nothing.
_WORTH_COMPRESSING = cython.declare(cython.int, 256)
_double = Struct("!d").pack
# Flags, the sum of the weights, df, the least and the greatest length, the greatest weight, the
# first and the last document, and the offset and the size of the blocks.
_term_info = Struct("!BfIBBfIIqi").pack


@cython.final
@cython.cclass
class _Output:
    """Bytes that grow. The methods are named for the opcodes of pickle that they write."""

    data: cython.uchar[::1]
    owner: bytearray
    size: cython.Py_ssize_t

    def __init__(self) -> None:
        self.data = self.owner = bytearray(1024)
        self.size = 0

    @cython.cfunc
    @cython.exceptval(-1)
    def grow(self) -> cython.int:
        self.data = self.owner = self.owner + bytes(self.size)
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def claim(self, count: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Where the next bytes go."""
        at: cython.Py_ssize_t = self.size
        self.size = at + count
        if at + count > len(self.data):
            self.grow()
        return at

    @cython.cfunc
    @cython.exceptval(-1)
    def extend(self, more: Any) -> cython.int:
        at: cython.Py_ssize_t = self.claim(len(more))
        self.owner[at : self.size] = more
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def opcode(self, code: cython.int, argument: cython.uint, width: cython.int) -> cython.int:
        """With an argument of 1, 2 or 4 bytes."""
        at: cython.Py_ssize_t = self.claim(1 + width)
        self.data[at], self.data[at + 1] = code, argument & 0xFF
        if width > 1:
            self.data[at + 2] = argument >> 8 & 0xFF
        if width > 2:
            self.data[at + 3], self.data[at + 4] = argument >> 16 & 0xFF, argument >> 24
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def byte(self, value: cython.int) -> cython.int:
        at: cython.Py_ssize_t = self.claim(1)
        self.data[at] = value
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def big_endian(self, value: cython.longlong) -> cython.int:
        at: cython.Py_ssize_t = self.claim(4)
        self.data[at], self.data[at + 1] = value >> 24 & 0xFF, value >> 16 & 0xFF
        self.data[at + 2], self.data[at + 3] = value >> 8 & 0xFF, value & 0xFF
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def binint(self, value: cython.uint) -> cython.int:
        if value <= 0xFF:
            return self.opcode(ord("K"), value, 1)
        if value <= 0xFFFF:
            return self.opcode(ord("M"), value, 2)
        return self.opcode(ord("J"), value, 4)

    @cython.cfunc
    @cython.exceptval(-1)
    def binbytes(self, size: cython.Py_ssize_t) -> cython.int:
        """The bytes themselves must follow."""
        return self.opcode(ord("C"), size, 1) if size <= 0xFF else self.opcode(ord("B"), size, 4)

    @cython.cfunc
    @cython.exceptval(-1)
    def binfloat(self, value: cython.double) -> cython.int:
        """Most weights are one digit, which takes 3 bytes as text and 9 in binary."""
        digit: cython.int = int(value) if 0 <= value <= 9 else 0
        if digit != value:
            self.byte(ord("G"))
            return self.extend(_double(value))
        return self.opcode(ord("F"), ord("0") + digit + (ord("\n") << 8), 2)


@cython.final
@cython.cclass
class BlockWriter:
    """Encodes some postings, a term at a time and in order.

    Each has a document, a tf, a weight and its document's length as Whoosh rounds it. Its value is
    one of `values` if they are given, and else is made of its tf and `positions`. `value_size` is
    that of the format: 0 if it has no values, and -1 if their size varies.
    """

    docnums: cython.const[cython.uint][::1]
    tfs: cython.const[cython.uint][::1]
    weights: cython.const[cython.float][::1]
    lengths: cython.const[cython.uchar][::1]
    positions: cython.const[cython.uint][::1]
    values: Any
    value_size: cython.int
    compress: Any
    posting: cython.Py_ssize_t  # The next to write.
    position: cython.Py_ssize_t
    blocks: _Output
    header: _Output
    body: _Output
    # Of the postings that were last summed up:
    total_weight: cython.double
    max_weight: cython.double
    min_length: cython.int
    max_length: cython.int

    def __init__(
        self,
        postings: tuple[Any, Any, Any, Any],
        positions: Any,
        values: Sequence[bytes] | None,
        value_size: int,
        compress: Callable[[Any], bytes],
    ) -> None:
        if len({len(column) for column in postings}) != 1:
            raise ValueError("Each posting needs a document, a tf, a weight and a length.")
        self.docnums, self.tfs, self.weights, self.lengths = [part.data for part in postings]
        self.positions, self.values, self.value_size = positions.data, values, value_size
        self.compress = compress
        self.posting = self.position = 0
        self.blocks, self.header, self.body = _Output(), _Output(), _Output()

    def write_term(self, df: cython.Py_ssize_t, base: cython.longlong) -> bytes:
        """The term's entry for the term index, if `written` goes at `base` in its file."""
        first: cython.Py_ssize_t = self.posting
        stop: cython.Py_ssize_t = first + df
        offset: cython.Py_ssize_t = self.blocks.size
        if not first < stop <= len(self.docnums):
            raise ValueError("The dfs do not fit the postings.")
        self.blocks.extend(b"W3Bl")
        while self.posting < stop:
            end: cython.Py_ssize_t = min(self.posting + _BLOCK, stop)
            self.write_block(self.posting, end, end == stop)
            self.posting = end
        if df > _BLOCK:  # Or else its one block was just summed up.
            self.sum_up(first, stop)
        return _term_info(
            0,
            self.total_weight,
            df,
            self.min_length,
            self.max_length,
            self.max_weight,
            self.docnums[first],
            self.docnums[stop - 1],
            base + offset,
            self.blocks.size - offset,
        )

    def written(self) -> memoryview:
        return memoryview(self.blocks.owner)[: self.blocks.size]

    @cython.cfunc
    @cython.exceptval(-1)
    def write_block(
        self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t, is_last: cython.bint
    ) -> cython.int:
        self.body.size = self.header.size = 0
        self.body.byte(ord("("))
        self.write_gaps(first, stop)
        self.write_weights(first, stop)
        self.write_values(first, stop)
        self.body.opcode(ord("t"), ord("."), 1)
        is_large: cython.bint = self.body.size >= _WORTH_COMPRESSING
        body: Any = self.body.owner[: self.body.size]
        if is_large:
            body = self.compress(body)
        self.sum_up(first, stop)
        self.header.byte(ord("("))
        self.header.binint(stop - first)
        self.header.binint(self.docnums[stop - 1])
        self.header.binfloat(self.max_weight)
        self.header.binint(is_large)
        self.header.binint(self.min_length)
        self.header.binint(self.max_length)
        self.header.opcode(ord("t"), ord("."), 1)
        size: cython.Py_ssize_t = self.header.size + len(body)
        self.blocks.big_endian(-size if is_last else size)
        self.blocks.extend(self.header.owner[: self.header.size])
        return self.blocks.extend(body)

    @cython.cfunc
    @cython.exceptval(-1)
    def sum_up(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        at: cython.Py_ssize_t
        self.total_weight = self.max_weight = 0.0
        self.min_length, self.max_length = 255, 0
        for at in range(first, stop):
            self.total_weight += self.weights[at]
            self.max_weight = max(self.max_weight, self.weights[at])
            self.min_length = min(self.min_length, self.lengths[at])
            self.max_length = max(self.max_length, self.lengths[at])
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def write_gaps(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        body: _Output = self.body
        at: cython.Py_ssize_t
        body.byte(ord("("))
        body.binint(self.docnums[first])
        for at in range(first + 1, stop):
            body.binint(self.docnums[at] - self.docnums[at - 1])
        return body.byte(ord("t"))

    @cython.cfunc
    @cython.exceptval(-1)
    def write_weights(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        """One number if they are all equal, and else a tuple."""
        body: _Output = self.body
        at: cython.Py_ssize_t = first + 1
        while at < stop and self.weights[at] == self.weights[first]:
            at += 1
        if at == stop:
            return body.binfloat(self.weights[first])
        body.byte(ord("("))
        for at in range(first, stop):
            body.binfloat(self.weights[at])
        return body.byte(ord("t"))

    @cython.cfunc
    @cython.exceptval(-1)
    def write_values(self, first: cython.Py_ssize_t, stop: cython.Py_ssize_t) -> cython.int:
        """None, or one string of the values if they have one size, or else a tuple."""
        body: _Output = self.body
        at: cython.Py_ssize_t
        if self.value_size == 0:
            return body.byte(ord("N"))
        if self.value_size > 0 and self.values is not None:
            joined = b"".join(self.values[first:stop])
            body.binbytes(len(joined))
            return body.extend(joined)
        if self.value_size > 0:
            body.binbytes(4 * (stop - first))
            for at in range(first, stop):
                body.big_endian(self.tfs[at])
            return 0
        body.byte(ord("("))
        for at in range(first, stop):
            if self.values is None:
                self.write_positions(self.tfs[at])
            else:
                body.binbytes(len(self.values[at]))
                body.extend(self.values[at])
        return body.byte(ord("t"))

    @cython.cfunc
    @cython.exceptval(-1)
    def write_positions(self, tf: cython.Py_ssize_t) -> cython.int:
        """A string that holds the tf, and then a pickled list of the gaps between positions."""
        body: _Output = self.body
        first: cython.Py_ssize_t = self.position
        size: cython.Py_ssize_t = 7
        gap: cython.uint
        at: cython.Py_ssize_t
        self.position += tf
        if self.position > len(self.positions):
            raise ValueError("The tfs do not fit the positions.")
        for at in range(first, first + tf):
            gap = self.positions[at] - (self.positions[at - 1] if at > first else 0)
            size += 2 if gap <= 0xFF else 3 if gap <= 0xFFFF else 5
        body.binbytes(size)
        body.big_endian(tf)
        body.byte(ord("("))
        for at in range(first, first + tf):
            gap = self.positions[at] - (self.positions[at - 1] if at > first else 0)
            body.binint(gap)
        return body.opcode(ord("l"), ord("."), 1)
