"""The live documents of several segments as the content of one."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
from whoosh.fields import FieldType, Schema, SpellField

from whoosh_tfidf.arrays import Ints, slabs, spread, starts_of
from whoosh_tfidf.segments.columns import rounded_lengths
from whoosh_tfidf.segments.decoding import is_counted, raw_postings
from whoosh_tfidf.segments.encoding import extraction
from whoosh_tfidf.segments.encoding.content import FieldContent, SegmentContent
from whoosh_tfidf.segments.encoding.footprint import merges_as_arrays
from whoosh_tfidf.segments.field_arrays import FieldArrays
from whoosh_tfidf.segments.segment import Segment
from whoosh_tfidf.writing.numbering import numbered
from whoosh_tfidf.writing.pending_segment import has_labels
from whoosh_tfidf.writing.posting_buffer import ONCE, PostingBuffer

_SLAB = 1 << 17  # Postings moved at a time.


class _Source(NamedTuple):
    segment: Segment
    live: list[int]
    base: int  # The new number of its first live document.
    renumbered: Ints  # Each document's new number, or -1 if it is deleted.


def merged_content(schema: Schema, segments: Sequence[Segment]) -> SegmentContent:
    sources, count = [], 0
    for segment in segments:
        live = np.delete(np.arange(segment.doc_count), segment.deleted)
        renumbered = np.full(segment.doc_count, -1, np.int32)
        renumbered[live] = np.arange(count, count + len(live))
        sources.append(_Source(segment, live.tolist(), count, renumbered))
        count += len(live)
    names = set().union(*(extraction.field_names(segment.reader, schema) for segment in segments))
    kinds = [(name, schema[name]) for name in sorted(names)]

    def gather(extract: extraction.Extract, name: str) -> Iterator[tuple[int, object]]:
        for segment, live, base, _ in sources:
            yield from extract(segment.reader, name, live, base)

    def labels(name: str) -> FieldArrays:
        parts = [segment.labels(name) for segment in segments]
        return _merge_arrays(parts, sources, count, counted=False).arrays

    return SegmentContent(
        count,
        stored=chain.from_iterable(
            extraction.stored_documents(source.segment.reader, schema, source.live)
            for source in sources
        ),
        fields=(
            (name, _merge_field(name, kind, sources, count))
            for name, kind in kinds
            if kind.indexed and kind.format is not None
        ),
        columns={name: gather(extraction.column, name) for name, k in kinds if k.column_type},
        vectors={name: gather(extraction.vectors, name) for name, k in kinds if k.vector},
        labels=((name, labels(name)) for name, kind in kinds if has_labels(kind)),
    )


def _merge_field(name: str, kind: FieldType, sources: list[_Source], count: int) -> FieldContent:
    counted = is_counted(kind.format)
    if merges_as_arrays(kind):
        parts = [source.segment.postings(name) for source in sources]
        merged = _merge_arrays(parts, sources, count, counted)
    else:
        merged = _merge_postings(name, kind, sources, count)
    lengths = merged.arrays.length
    if kind.scorable and not counted:
        known = [rounded_lengths(source.segment.reader, name)[source.live] for source in sources]
        lengths = np.concatenate(known).astype(np.int64) * lengths
    return FieldContent(merged.arrays, lengths, merged.weights, merged.values)


def _merge_postings(name: str, kind: FieldType, sources: list[_Source], count: int) -> FieldContent:
    """One posting at a time, for formats that hold more than our caches do."""
    buffer, spelling = PostingBuffer(kind), isinstance(kind, SpellField)
    for source in sources:
        renumbered = source.renumbered.tolist()
        if spelling:  # Whoosh posts all these words to document 0, with another field's values.
            renumbered[0] = source.base
        last = None  # That document may then share a number, and a word, with the next.
        postings = raw_postings(source.segment.reader, name, not spelling)
        for term, docnum, weight, value in postings:
            if (number := renumbered[docnum]) >= 0 and (term, number) != last:
                last = term, number
                buffer.add(number, [(term, 0, weight, ONCE if spelling else value)], 1.0)
    return buffer.invert(count)


def _merge_arrays(
    parts: list[FieldArrays], sources: list[_Source], count: int, counted: bool
) -> FieldContent:
    """Counts what each term keeps, and then moves every part's postings straight into place."""
    positional = any(len(part.positions) for part in parts)
    kept = [_kept(part, source) for part, source in zip(parts, sources, strict=True)]
    used = [sizes[0].nonzero()[0] for sizes in kept]
    terms, numbers = numbered(
        [
            term
            for part, sizes in zip(parts, kept, strict=True)
            for term in compress(part.terms.tolist(), sizes[0].tolist())
        ]
    )
    targets = np.split(numbers, starts_of([len(some) for some in used])[1:-1])
    totals = np.zeros((2, len(terms)), np.int64)
    for sizes, own, target in zip(kept, used, targets, strict=True):
        totals[:, target] += sizes[:, own]
    posting_count, position_count = totals.sum(axis=1)
    docnums = np.empty(posting_count, np.min_scalar_type(count))
    tfs = np.empty(posting_count, np.result_type(*(part.tfs for part in parts)))
    boosted = any((part.boosts != 1).any() for part in parts)
    weights = np.empty(posting_count, np.float32) if boosted else None
    position_type = np.result_type(*(part.positions for part in parts))
    positions = np.empty(position_count if positional else 0, position_type)

    free = totals.cumsum(axis=1) - totals  # Where each term's next posting and position go.
    for part, source, sizes, own, target in zip(parts, sources, kept, used, targets, strict=True):
        starts = np.zeros_like(sizes)
        starts[:, own] = free[:, target]
        free[:, target] += sizes[:, own]
        boosts = np.broadcast_to(part.boosts, part.tfs.shape)
        work = part.position_starts if positional else part.posting_starts
        for first, stop in slabs(work, _SLAB):
            some = slice(*part.posting_starts[[first, stop]])
            renumbered, old_tfs = source.renumbered[part.docnums[some]], part.tfs[some]
            live = renumbered >= 0
            places = spread(starts[0, first:stop], sizes[0, first:stop])
            docnums[places], tfs[places] = renumbered[live], old_tfs[live]
            if weights is not None:
                weights[places] = (boosts[some] * old_tfs)[live]
            if positional:
                old = part.positions[slice(*part.position_starts[[first, stop]])]
                places = spread(starts[1, first:stop], sizes[1, first:stop])
                positions[places] = old if live.all() else old[live.repeat(old_tfs)]
    gapless = not any(len(part.steps) for part in parts)
    arrays = FieldArrays.build(
        count, terms, totals[0], docnums, tfs if counted else None, weights, positions, gapless
    )
    return FieldContent(arrays, arrays.length, weights)


def _kept(part: FieldArrays, source: _Source) -> Ints:
    """For each term, its postings (row 0) and occurrences (row 1) in live documents."""
    sizes: Ints = np.diff(np.stack([part.posting_starts, part.position_starts]))
    if len(source.segment.deleted):
        for first, stop in slabs(part.posting_starts, _SLAB):
            some = slice(*part.posting_starts[[first, stop]])
            heads = part.posting_starts[first:stop] - some.start
            live = source.renumbered[part.docnums[some]] >= 0
            sizes[0, first:stop] = np.add.reduceat(live, heads, dtype=np.int64)
            sizes[1, first:stop] = np.add.reduceat(live * part.tfs[some], heads, dtype=np.int64)
    return sizes
