"""Reads a field's postings out of a Whoosh segment."""

import struct
import zlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, groupby, takewhile
from operator import itemgetter
from pickle import UnpicklingError
from typing import Any

import numpy as np
from whoosh import formats
from whoosh.codec.whoosh3 import W3TermsReader
from whoosh.fields import SpellField
from whoosh.reading import SegmentReader

from whoosh_tfidf.arrays import run_heads, starts_of
from whoosh_tfidf.errors import FormatError
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.mapped import MappedFile

_BATCH = 1 << 16  # Postings that the kernel reads at a time.
# The values of Whoosh's own formats, as `BlockReader` wants them described.
_UNCOUNTED = 0, False, False
_LAYOUTS = {
    formats.Frequency: (4, False, False),
    formats.Positions: (4, True, False),
    formats.Characters: (4, True, True),
    formats.PositionBoosts: (8, True, True),
    formats.CharacterBoosts: (8, True, True),
}


class _Postings:
    def __init__(self) -> None:
        self.terms: list[bytes] = []
        self.dfs, self.docnums, self.weights = array("q"), array("I"), array("f")
        self.tfs, self.positions = array("I"), array("I")


def decode_field(reader: SegmentReader, name: str) -> FieldArrays:
    field = reader.schema[name]
    # Whoosh fills a spelling field's postings with another field's values.
    format_ = None if isinstance(field, SpellField) else field.format
    if field.format is None or name not in reader.indexed_field_names():
        found = _Postings()
    else:
        found = _read_blocks(reader, name, format_) or _read_matchers(reader, name, format_)
    dfs, docnums, weights = map(np.asarray, (found.dfs, found.docnums, found.weights))
    starts, count = starts_of(dfs), reader.doc_count_all()
    if not np.isin((docnums[1:] < docnums[:-1]).nonzero()[0] + 1, starts).all():
        raise FormatError(f"The postings of the field {name!r} are damaged: they are out of order.")
    if is_counted(format_):
        tfs, positions = np.asarray(found.tfs), np.asarray(found.positions)
        if not tfs.all():
            raise retyped(name)
        return FieldArrays.build(count, found.terms, dfs, docnums, tfs, weights, positions)
    # Several numbers in one NUMERIC value can post the same term twice for a document.
    first = run_heads(docnums)
    first[starts[:-1]] = True
    dfs = np.diff(starts_of(first)[starts])
    return FieldArrays.build(count, found.terms, dfs, docnums[first], None, weights[first])


def _read_blocks(reader: SegmentReader, name: str, format_: Any) -> _Postings | None:
    """The quick way. It gives None for another codec or format, and for what it finds odd."""
    from whoosh_tfidf.kernels.block_reading import BlockReader  # Most searches never need it.

    terms, layout = (
        reader._terms,
        _LAYOUTS.get(type(format_)) if is_counted(format_) else _UNCOUNTED,
    )
    if not (layout and isinstance(terms, W3TermsReader) and type(terms._postfile) is MappedFile):
        return None
    table, field_id, found = terms._tindex, terms._keycoder(name, b""), _Postings()
    blocks = BlockReader(table.dbfile.view[: table.endofdata], terms._postfile.view, layout)
    at = table.closest_key_pos(field_id)
    with suppress(ValueError, zlib.error):
        while at is not None and at < table.endofdata:
            at = blocks.read_terms(at, field_id, _BATCH)
            for part in "dfs", "docnums", "weights", "tfs", "positions":
                column = getattr(found, part)
                column.frombytes(getattr(blocks, part).drain(column.typecode).tobytes())
        found.terms = blocks.terms
        return found
    return None


def _read_matchers(reader: SegmentReader, name: str, format_: Any) -> _Postings:
    found, counted = _Postings(), is_counted(format_)
    for term, postings in groupby(raw_postings(reader, name, counted), itemgetter(0)):
        _, docnums, weights, values = zip(*postings, strict=True)
        found.terms.append(term)
        found.dfs.append(len(docnums))
        found.docnums.extend(docnums)
        found.weights.extend(weights)
        if counted:
            try:
                tfs, positions = decode_values(format_, values)
            except (EOFError, TypeError, ValueError, struct.error, UnpicklingError) as error:
                raise retyped(name) from error
            found.tfs.extend(tfs)
            found.positions.extend(positions)
    return found


def raw_postings(
    reader: SegmentReader, name: str, with_values: bool
) -> Iterator[tuple[bytes, int, float, bytes]]:
    """Term, document number, weight and encoded value, by the interface that every codec has."""
    if name not in reader.indexed_field_names():
        return
    format_, count = reader.schema[name].format, reader.doc_count_all()
    for _, term in takewhile(lambda key: key[0] == name, reader._terms.terms_from(name, b"")):
        matcher = reader._terms.matcher(name, term, format_)
        while matcher.is_active():
            if (docnum := matcher.id()) < count:
                try:
                    value = with_values and matcher.value()
                except (AssertionError, IndexError, TypeError) as error:
                    raise retyped(name) from error
                yield term, docnum, matcher.weight(), value or b""
            matcher.next()


def retyped(name: str) -> ValueError:
    """Whoosh keeps a removed field's postings, and gives them to a new field of that name."""
    return ValueError(
        f"Field {name!r} has postings that do not fit its type. If it was removed and added again"
        " as another type, index its documents anew, or add it under a new name."
    )


def is_counted(format_: Any) -> bool:
    """Whether the format's values say how often a term occurs."""
    if format_ is None or isinstance(format_, formats.Existence):
        return False
    return format_.supports("positions") or format_.supports("frequency")


def decode_values(format_: Any, values: Sequence[bytes]) -> tuple[list[int], list[int]]:
    """The tfs in the values of a counted format, and their positions if it has any."""
    if not format_.supports("positions"):
        return list(map(format_.decode_frequency, values)), []
    # An analyzer may emit its tokens out of order.
    lists = [sorted(format_.decode_positions(value)) for value in values]
    return list(map(len, lists)), [max(position, 0) for position in chain.from_iterable(lists)]
