"""Postings as the blocks of Whoosh's W3 codec, thousands of terms at a time."""

import numpy as np
from isal import isal_zlib
from whoosh import formats

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.kernels.block_writing import BlockWriter
from whoosh_tfidf.segments.encoding.content import FieldContent

_WINDOW_BITS = 11  # Few blocks are larger, and a small window is quicker to set up.


def _compress(block: bytes) -> bytes:
    """Searches read the caches, not the blocks, so these take the quickest level."""
    return isal_zlib.compress(block, 0, _WINDOW_BITS)


def encode_terms(
    format_: formats.Format, field: FieldContent, lengths: Ints, terms: tuple[int, int], offset: int
) -> tuple[memoryview, list[bytes]]:
    """The blocks of a range of terms, which will go at `offset`, and their term index entries."""
    arrays, (first, stop) = field.arrays, terms
    some = slice(*arrays.posting_starts[[first, stop]])
    docnums, tfs = arrays.docnums[some], arrays.tfs[some].astype(np.uint32)
    weights = tfs.astype(np.float32) if field.weights is None else field.weights[some]
    value_size = format_.fixed_value_size()
    writer = BlockWriter(
        (docnums, tfs, weights, lengths.take(docnums)),
        arrays.positions[slice(*arrays.position_starts[[first, stop]])].astype(np.uint32),
        None if field.values is None else field.values[some],
        -1 if value_size is None else value_size,
        _compress,
    )
    dfs = np.diff(arrays.posting_starts[first : stop + 1]).tolist()
    entries = [writer.write_term(df, offset) for df in dfs]
    return writer.written(), entries
