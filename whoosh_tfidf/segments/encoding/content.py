"""What a segment holds, before it is encoded."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from whoosh import formats

from whoosh_tfidf.arrays import Ints
from whoosh_tfidf.segments.field_arrays import FieldArrays

# Pairs of document number and value, in order. Documents without a value are left out.
Sparse = Iterable[tuple[int, Any]]


@dataclass(frozen=True)
class FieldContent:
    arrays: FieldArrays
    lengths: Ints  # For each document. Only a scorable field keeps them.
    weights: NDArray[np.float32] | None = None  # For each posting, unless they equal the tfs.
    values: Sequence[bytes] | None = None  # For each posting, unless the arrays imply them.


@dataclass(frozen=True)
class SegmentContent:
    """The iterables are read once and in turn, so one field at a time need be in the making."""

    doc_count: int
    stored: Iterable[bytes | memoryview]  # For each document, from `compress_stored`.
    fields: Iterable[tuple[str, FieldContent]]  # In order of name.
    columns: Mapping[str, Sparse]
    vectors: Mapping[str, Sparse]  # From `encode_vector`.
    labels: Iterable[tuple[str, FieldArrays]]


def is_plain(format_: formats.Format) -> bool:
    """Whether the format's values hold nothing but tfs and positions."""
    return type(format_) in (formats.Existence, formats.Frequency, formats.Positions)
