"""Postings as the blocks of Whoosh's W3 codec, thousands of terms at a time."""

import zlib
from pickle import BINFLOAT, BININT, BININT1, LIST, MARK, NONE, STOP, TUPLE, TUPLE3
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from whoosh import formats
from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC

from whoosh_tfidf.arrays import Ints, Mask, spread, starts_of
from whoosh_tfidf.segments.encoding.byte_rows import (
    Rows,
    bytes_opcodes,
    joined,
    packed,
    pickled_floats,
    pickled_ints,
    rows_of,
)
from whoosh_tfidf.segments.encoding.content import FieldContent

_BLOCK = 128  # Postings in a block, as Whoosh has it.
_WORTH_COMPRESSING = 256  # Bytes. Most blocks are smaller, and zlib would gain next to nothing.
_COMPRESSION = 1


class EncodedTerms(NamedTuple):
    postings: Rows
    statistics: Rows  # The term's entry in the term index, less where its postings are.


def encode_terms(
    format_: formats.Format, field: FieldContent, length_bytes: Ints, terms: tuple[int, int]
) -> EncodedTerms:
    """The postings of a range of terms."""
    arrays, (first, stop) = field.arrays, terms
    postings = slice(*arrays.posting_starts[[first, stop]])
    term_starts = arrays.posting_starts[first : stop + 1] - postings.start
    docnums = arrays.docnums[postings]
    weights = (arrays.tfs if field.weights is None else field.weights)[postings].astype(np.float32)
    lengths = length_bytes[docnums]

    dfs = np.diff(term_starts)
    block_counts = -(-dfs // _BLOCK)
    term_blocks = starts_of(block_counts)
    ordinals = spread(np.zeros_like(dfs), block_counts)
    starts = np.append(term_starts[:-1].repeat(block_counts) + ordinals * _BLOCK, len(docnums))
    count, heads = len(ordinals), starts[:-1]

    max_weights = np.maximum.reduceat(weights, heads)
    varied = max_weights != np.minimum.reduceat(weights, heads)
    bodies, compressed = _compress(
        joined(
            packed(count, MARK),
            pickled_ints(_gaps(docnums, heads)).grouped(starts),
            packed(count, TUPLE),
            *_weights(weights, starts, varied),
            *_values(format_, field, terms, starts),
            packed(count, TUPLE3 + STOP),
        )
    )
    header = (
        *(MARK + BININT1, ("u1", np.diff(starts))),
        *(BININT, ("<i4", docnums[starts[1:] - 1])),
        *(BINFLOAT, (">f8", max_weights.clip(0))),
        *(BININT1, ("u1", compressed * _COMPRESSION)),
        *(BININT1, ("u1", np.minimum.reduceat(lengths, heads))),
        *(BININT1, ("u1", np.maximum.reduceat(lengths, heads))),
        TUPLE + STOP,
    )
    headers = packed(count, *header)
    sizes = headers.sizes + bodies.sizes
    sizes[term_blocks[1:] - 1] *= -1  # This marks a term's last block.
    magic = packed(len(dfs), WHOOSH3_HEADER_MAGIC).placed(ordinals == 0)
    blocks = joined(magic, packed(count, (">i4", sizes)), headers, bodies)
    return EncodedTerms(
        blocks.grouped(term_blocks), _statistics(docnums, weights, lengths, term_starts)
    )


def _statistics(docnums: Ints, weights: NDArray[Any], lengths: Ints, starts: Ints) -> Rows:
    heads = starts[:-1]
    return packed(
        len(heads),
        b"\0",  # The postings are not inlined.
        (">f4", np.add.reduceat(weights, heads, dtype=np.float64)),
        (">u4", np.diff(starts)),
        ("u1", np.minimum.reduceat(lengths, heads)),
        ("u1", np.maximum.reduceat(lengths, heads)),
        (">f4", np.maximum.reduceat(weights, heads).clip(0)),
        (">u4", docnums[heads]),
        (">u4", docnums[starts[1:] - 1]),
    )


def _gaps(values: Ints, heads: Ints) -> Ints:
    """A delta coding that starts again at each head."""
    gaps = values.copy()
    gaps[1:] -= values[:-1]
    gaps[heads] = values[heads]
    return gaps


def _weights(weights: NDArray[Any], starts: Ints, varied: Mask) -> tuple[Rows, ...]:
    """A tuple for each block whose weights vary, and one number for each of the others."""
    counts = np.where(varied, np.diff(starts), 1)
    written = varied.repeat(np.diff(starts))
    written[starts[:-1]] = True
    tuples = int(varied.sum())
    return (
        packed(tuples, MARK).placed(varied),
        pickled_floats(weights[written]).grouped(starts_of(counts)),
        packed(tuples, TUPLE).placed(varied),
    )


def _values(
    format_: formats.Format, field: FieldContent, terms: tuple[int, int], starts: Ints
) -> tuple[Rows, ...]:
    arrays, count, width = field.arrays, len(starts) - 1, format_.fixed_value_size()
    if width == 0:
        return (packed(count, NONE),)
    postings = slice(*arrays.posting_starts[list(terms)])
    tfs = arrays.tfs[postings]
    given = None if field.values is None else rows_of(field.values[postings])
    if width is not None:
        values = (given or packed(len(tfs), (">u4", tfs))).grouped(starts)
        return bytes_opcodes(values.sizes), values
    if given:
        values = joined(bytes_opcodes(given.sizes), given)
    else:
        values = _position_values(tfs, arrays.positions[slice(*arrays.position_starts[[*terms]])])
    return packed(count, MARK), values.grouped(starts), packed(count, TUPLE)


def _position_values(tfs: Ints, positions: Ints) -> Rows:
    """For each posting, a pickled bytes object: the tf, then a pickled list of gaps."""
    starts = starts_of(tfs)
    gaps = pickled_ints(_gaps(positions, starts[:-1])).grouped(starts)
    sizes = 4 + len(MARK) + gaps.sizes + len(LIST + STOP)
    return joined(bytes_opcodes(sizes, (">u4", tfs), MARK), gaps, packed(len(tfs), LIST + STOP))


def _compress(bodies: Rows) -> tuple[Rows, Mask]:
    large, starts, data = bodies.sizes >= _WORTH_COMPRESSING, starts_of(bodies.sizes), bodies.data
    bounds = zip(starts[:-1][large].tolist(), starts[1:][large].tolist(), strict=True)
    compressed = [zlib.compress(data.data[start:stop], _COMPRESSION) for start, stop in bounds]
    return joined(bodies.only(~large), rows_of(compressed).placed(large)), large
