"""Postings out of the blocks of Whoosh's W3 codec.

A block is two pickles: its header, and its gaps, weights and values. A value with positions holds
another. Their structure is fixed, so it is enough to pick out the numbers and strings in order.
Anything unexpected raises ValueError.
"""

import pickle
import zlib
from struct import Struct
from typing import Any

import cython
import numpy as np

_double_at = Struct("!d").unpack_from
# The opcodes that only build or remember objects, with the size of their argument.
_PASSED = dict.fromkeys(pickle.MARK + pickle.NONE + pickle.MEMOIZE, 0)
_PASSED |= dict.fromkeys(pickle.LIST + pickle.EMPTY_LIST + pickle.APPEND + pickle.APPENDS, 0)
_PASSED |= dict.fromkeys(pickle.PROTO + pickle.BINPUT + pickle.BINGET, 1)
_PASSED |= dict.fromkeys(pickle.LONG_BINPUT + pickle.LONG_BINGET, 4) | {ord(pickle.FRAME): 8}
_ARGUMENT_SIZE = cython.declare(bytes, bytes([_PASSED.get(code, 255) for code in range(256)]))
_INFO_SIZE = cython.declare(cython.int, 23)  # Of a term's entry, up to the offset of its blocks.


@cython.final
@cython.cclass
class Numbers:
    """A list of numbers. Doubles hold both the integers and the weights exactly."""

    items: cython.double[::1]
    size: cython.Py_ssize_t

    def __init__(self) -> None:
        self.items, self.size = np.empty(256).data, 0

    def drain(self, dtype: Any) -> Any:
        count, self.size = self.size, 0
        return np.asarray(self.items)[:count].astype(dtype)

    @cython.cfunc
    @cython.exceptval(-1)
    def push(self, value: cython.double) -> cython.int:
        if self.size == len(self.items):
            self.items = np.tile(self.items, 2).data
        self.items[self.size] = value
        self.size += 1
        return 0


@cython.final
@cython.cclass
class _Source:
    """Bytes that are read in order, and never past their end."""

    data: bytes
    at: cython.Py_ssize_t
    end: cython.Py_ssize_t
    is_text: cython.bint  # Pickle's protocol 2 keeps bytes as Latin-1 text in UTF-8.

    @cython.cfunc
    @cython.exceptval(-1)
    def open(self, data: bytes) -> cython.int:
        self.data, self.at, self.end, self.is_text = data, 0, len(data), False
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def raw_byte(self) -> cython.int:
        if self.at >= self.end:
            raise ValueError("The data ends too soon.")
        self.at += 1
        byte: cython.uchar = self.data[self.at - 1]
        return byte

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def byte(self) -> cython.int:
        byte: cython.int = self.raw_byte()
        return (byte & 3) << 6 | self.raw_byte() & 63 if self.is_text and byte > 127 else byte

    @cython.cfunc
    @cython.exceptval(-1)
    def number(self, width: cython.int, is_big_endian: cython.bint) -> cython.longlong:
        """One that is not negative."""
        value: cython.longlong = 0
        place: cython.int
        for place in range(width):
            byte: cython.longlong = self.byte()
            if byte > 127 and width >= 4 and place == (0 if is_big_endian else width - 1):
                raise ValueError("A number is negative.")
            value = value << 8 | byte if is_big_endian else value | byte << 8 * place
        return value

    @cython.cfunc
    @cython.exceptval(-1)
    def skip(self, count: cython.Py_ssize_t) -> cython.int:
        for _ in range(count):
            self.byte()
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def opcode(self) -> cython.int:
        """The next that matters. Older versions of Whoosh leave out the STOP at the end."""
        while self.at < self.end:
            code: cython.int = self.byte()
            argument_size: cython.uchar = _ARGUMENT_SIZE[code]
            if argument_size == 255:
                return code
            self.skip(argument_size)
        return ord(".")

    @cython.cfunc
    def line(self) -> bytes:
        start: cython.Py_ssize_t = self.at
        while self.byte() != ord("\n"):
            pass
        return self.data[start : self.at]


@cython.final
@cython.cclass
class BlockReader:
    """Reads terms' postings into its `Numbers`.

    `layout` describes a value: how many bytes start it, which are its tf and perhaps more, or 0 to
    leave it unread; whether a pickled list of positions follows; and whether that list has tuples.
    """

    terms = cython.declare(list, visibility="readonly")
    dfs = cython.declare(Numbers, visibility="readonly")
    docnums = cython.declare(Numbers, visibility="readonly")
    weights = cython.declare(Numbers, visibility="readonly")
    tfs = cython.declare(Numbers, visibility="readonly")
    positions = cython.declare(Numbers, visibility="readonly")
    records: Any
    postings: Any
    value_head: cython.int
    has_positions: cython.bint
    has_tuples: cython.bint
    source: _Source
    integers: Numbers
    floats: Numbers

    def __init__(self, records: Any, postings: Any, layout: tuple[int, bool, bool]) -> None:
        self.records, self.postings = records, postings
        self.value_head, self.has_positions, self.has_tuples = layout
        self.terms, self.source = [], _Source()
        self.dfs, self.docnums, self.weights = Numbers(), Numbers(), Numbers()
        self.tfs, self.positions = Numbers(), Numbers()
        self.integers, self.floats = Numbers(), Numbers()

    def read_terms(self, at: cython.Py_ssize_t, field: bytes, wanted: cython.Py_ssize_t) -> int:
        """From the record at an offset, until `wanted` postings wait or the field ends.

        Returns the offset at which to go on.
        """
        source: _Source = self.source
        while at < len(self.records) and self.docnums.size < wanted:
            source.open(self.records[at : at + 8].tobytes())
            key_size: cython.Py_ssize_t = source.number(4, True)
            size: cython.Py_ssize_t = 8 + key_size + source.number(4, True)
            source.open(self.records[at : at + size].tobytes())
            if not source.data.startswith(field, 8):
                return len(self.records)
            self.terms.append(source.data[8 + len(field) : 8 + key_size])
            source.at = 8 + key_size + _INFO_SIZE
            self.read_blocks(source.number(8, True) + len(b"W3Bl"))
            at += size
        return at

    @cython.cfunc
    @cython.exceptval(-1)
    def read_blocks(self, at: cython.Py_ssize_t) -> cython.int:
        source: _Source = self.source
        before: cython.Py_ssize_t = self.docnums.size
        size: cython.Py_ssize_t = 1
        while size > 0:  # The size of the last block is negative.
            source.open(self.postings[at : at + 4].tobytes())
            size = (source.byte() ^ 128) - 128
            size = size * 2**24 + source.number(3, True)
            source.open(self.postings[at + 4 : at + 4 + abs(size)].tobytes())
            at += 4 + abs(size)
            self.scan()
            if self.integers.size < 5:
                raise ValueError("A block's header is too short.")
            if self.integers.items[self.integers.size - 3]:  # Its level of compression.
                source.open(zlib.decompress(source.data[source.at :]))
            self.read_block()
        return self.dfs.push(self.docnums.size - before)

    @cython.cfunc
    @cython.exceptval(-1)
    def read_block(self) -> cython.int:
        docnum: cython.double = 0
        at: cython.Py_ssize_t
        self.scan()
        if 1 < self.floats.size != self.integers.size:
            raise ValueError("A block's weights do not fit its postings.")
        if not self.floats.size:
            self.floats.push(1)
        for at in range(self.integers.size):
            docnum += self.integers.items[at]
            self.docnums.push(docnum)
            self.weights.push(self.floats.items[at if self.floats.size > 1 else 0])
        if not self.integers.size or (self.value_head and self.tfs.size != self.docnums.size):
            raise ValueError("A block's values do not fit its postings.")
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def scan(self) -> cython.int:
        """Read a block's header or its body."""
        source: _Source = self.source
        is_encoding: cython.bint = False  # Text is made bytes by a call: encode(text, "latin1").
        self.integers.size = self.floats.size = 0
        code: cython.int
        while (code := source.opcode()) != ord("."):
            if _integer_width(code):
                self.integers.push(source.number(_integer_width(code), False))
            elif code == ord("G"):
                source.skip(8)
                self.floats.push(_double_at(source.data, source.at - 8)[0])
            elif code == ord("F"):
                self.floats.push(float(source.line()))
            elif code == ord("C") or code == ord("B"):
                self.read_string(source.number(1 if code == ord("C") else 4, False), False)
            elif code == ord("X") and not is_encoding:
                self.read_string(source.number(4, False), True)
                is_encoding = True
            elif code == ord("X"):
                source.skip(source.number(4, False))
            elif code == ord("R"):
                is_encoding = False
            elif code == ord("c") and source.line() + source.line() == b"_codecs\nencode\n":
                pass
            elif not _ends_tuple(code):
                raise ValueError("A block holds more than numbers and strings.")
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read_string(self, size: cython.Py_ssize_t, is_text: cython.bint) -> cython.int:
        source: _Source = self.source
        end: cython.Py_ssize_t = source.end
        if size > end - source.at:
            raise ValueError("The data ends too soon.")
        source.end, source.is_text = source.at + size, is_text
        if self.has_positions:
            self.read_positions()
        elif self.value_head:
            while source.at < source.end:
                self.tfs.push(source.number(4, True))
        source.at, source.end, source.is_text = source.end, end, False
        return 0

    @cython.cfunc
    @cython.exceptval(-1)
    def read_positions(self) -> cython.int:
        source: _Source = self.source
        before: cython.Py_ssize_t = self.positions.size
        position: cython.longlong = 0
        is_gap: cython.bint = True
        code: cython.int
        source.skip(self.value_head)
        while (code := source.opcode()) != ord("."):
            if _integer_width(code) and is_gap:
                position += source.number(_integer_width(code), False)
                self.positions.push(position)
                is_gap = not self.has_tuples
            elif _ends_tuple(code) and self.has_tuples:
                is_gap = True
            elif _integer_width(code) or code == ord("G"):
                source.skip(_integer_width(code) or 8)
            else:
                raise ValueError("A value holds more than numbers.")
        return self.tfs.push(self.positions.size - before)


@cython.cfunc
@cython.exceptval(check=False)
def _integer_width(code: cython.int) -> cython.int:
    return 1 if code == ord("K") else 2 if code == ord("M") else 4 if code == ord("J") else 0


@cython.cfunc
@cython.exceptval(check=False)
def _ends_tuple(code: cython.int) -> cython.bint:
    return code == ord("t") or 0x85 <= code <= 0x87  # TUPLE, and TUPLE1 to TUPLE3.
