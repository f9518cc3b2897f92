"""How much memory it takes to merge a segment, in bytes. The factors fit measured peaks."""

from collections import Counter

from whoosh.codec.base import Segment as SegmentInfo
from whoosh.fields import FieldType, SpellField
from whoosh.reading import SegmentReader

from whoosh_tfidf.segments.encoding.content import is_plain

# Kept on the segment's entry in the table of contents, where Whoosh carries it along.
_ATTRIBUTE = "tfidf_footprint"
_DOCUMENT = 100


def merges_as_arrays(field: FieldType) -> bool:
    """Whether our cache holds all that the field's postings do."""
    return is_plain(field.format) and not isinstance(field, SpellField)


def field_footprint(field: FieldType, terms: int, postings: int, tokens: int, gaps: bool) -> int:
    positions = tokens if field.format.supports("positions") else 0
    size = 260 * terms + 18 * postings + (44 if gaps else 4) * positions
    return size if merges_as_arrays(field) else size + 135 * postings + 16 * positions


def encoding_scratch(postings: int, positions: int) -> int:
    """What encoding takes for the most frequent terms, as a term is never cut in two."""
    return 60 * postings + 14 * positions


def per_document_size(reader: SegmentReader) -> int:
    files = reader.storage().views.items()
    return sum(len(view) for name, view in files if name.endswith((".col", ".vps")))


def known_footprint(info: SegmentInfo) -> int | None:
    return getattr(info, _ATTRIBUTE, None)


def record_footprint(info: SegmentInfo, size: int) -> int:
    size += _DOCUMENT * info.doc_count_all()
    setattr(info, _ATTRIBUTE, size)
    return size


def measure_footprint(info: SegmentInfo, reader: SegmentReader) -> int:
    """For a segment from another writer. It takes a pass over the terms, so it is recorded."""
    terms, postings, scratch = Counter[str](), Counter[str](), 0
    for (name, _), term_info in reader:
        terms[name] += 1
        postings[name] += term_info.doc_frequency()
        scratch = max(scratch, encoding_scratch(term_info.doc_frequency(), 0))
    size = per_document_size(reader)
    for name, count in postings.items():
        tokens = max(count, reader.field_length(name))
        size += field_footprint(reader.schema[name], terms[name], count, tokens, gaps=True)
    return record_footprint(info, size + scratch)
