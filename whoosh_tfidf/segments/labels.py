"""The category labels of a segment's documents, as arrays whose terms are the labels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from whoosh import fields
from whoosh.analysis import IDTokenizer
from whoosh.codec.whoosh3 import W3PerDocReader
from whoosh.reading import SegmentReader

from whoosh_tfidf.segments.field_arrays import FieldArrays

_SPLIT_FIELDS = (fields.KEYWORD, fields.IDLIST)


def read_labels(
    reader: SegmentReader, name: str, postings: Callable[[], FieldArrays]
) -> FieldArrays:
    field = reader.schema[name]
    docnums = range(reader.doc_count_all())
    if field.stored:
        values = _stored_values(reader, name)
    elif reader.has_column(name) and not _terms_are_values(field):
        column = reader.column_reader(name)
        values = (column[docnum] for docnum in docnums)
    else:
        return label_arrays(len(docnums), _indexed_labels(field, postings()))
    return label_arrays(len(docnums), labels_in(field, values))


def labels_in(field: fields.FieldType, values: Iterable[Any]) -> Iterator[tuple[str, int]]:
    """(label, docnum) for the values that a field has in documents 0, 1, 2..."""
    for docnum, value in enumerate(values):
        if isinstance(value, str) and isinstance(field, _SPLIT_FIELDS):
            value = list(field.process_text(value, mode="index"))
        for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
            if item is not None:
                yield (
                    item.decode(errors="replace") if isinstance(item, bytes) else str(item),
                    docnum,
                )


def label_arrays(doc_count: int, labelled: Iterable[tuple[str, int]]) -> FieldArrays:
    members: dict[bytes, set[int]] = defaultdict(set)
    for label, docnum in labelled:
        if label.strip():
            members[label.encode(errors="replace")].add(docnum)
    labels = sorted(members)
    sizes = np.array([len(members[label]) for label in labels], np.int64)
    docnums = np.fromiter(chain.from_iterable(sorted(members[x]) for x in labels), np.int64)
    return FieldArrays.build(doc_count, labels, sizes, docnums)


def value_terms(field: fields.FieldType, arrays: FieldArrays) -> range:
    """The terms that stand for values: a NUMERIC field also posts coarser ones for ranges."""
    return arrays.terms.with_prefix(b"\0" if isinstance(field, fields.NUMERIC) else b"")


def _stored_values(reader: SegmentReader, name: str) -> Iterator[Any]:
    on_disk = isinstance(reader._perdoc, W3PerDocReader)
    if on_disk and not reader._perdoc.has_column("_stored"):
        return
    for docnum in range(reader.doc_count_all()):
        # BufferedWriter's segment forgets what its deleted documents stored.
        forgotten = not on_disk and reader.is_deleted(docnum)
        yield None if forgotten else reader.stored_fields(docnum).get(name)


def _terms_are_values(field: fields.FieldType) -> bool:
    """Then the terms are the better source: a column keeps only the first item of a list."""
    return (
        isinstance(field, (*_SPLIT_FIELDS, fields.NUMERIC)) or type(field.analyzer) is IDTokenizer
    )


def _indexed_labels(field: fields.FieldType, arrays: FieldArrays) -> Iterator[tuple[str, int]]:
    for number in value_terms(field, arrays):
        label = str(field.from_bytes(arrays.terms[number]))
        start, stop = arrays.posting_starts[number : number + 2]
        for docnum in arrays.docnums[start:stop].tolist():
            yield label, docnum
