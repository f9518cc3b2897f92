"""All that stock Whoosh can read from an index, in a form that can be compared."""

import numpy as np
import pytest
from whoosh.fields import SpellField
from whoosh.filedb.filestore import RamStorage

from whoosh_tfidf.segments.commits import latest_commit
from whoosh_tfidf.segments.decoding import decode_field
from whoosh_tfidf.segments.labels import read_labels
from whoosh_tfidf.segments.segment import labels_key, postings_key
from whoosh_tfidf.writing.pending_segment import has_labels


def stock_index(schema, documents):
    ix = RamStorage().create_index(schema, indexname=f"stock{id(documents)}")
    with ix.writer() as writer:
        for document in documents:
            writer.add_document(**document)
    return ix


def stored(ix):
    with ix.reader() as reader:
        return [reader.stored_fields(docnum) for docnum in reader.all_doc_ids()]


def segment_count(ix):
    return len(ix._segments())


def _postings(matcher, format_, renumber=None):
    found = {}
    while matcher.is_active():
        details = [
            matcher.value_as(kind)
            for kind in ("frequency", "positions", "characters", "position_boosts")
            if format_.supports(kind)
        ]
        key = matcher.id() if renumber is None else renumber[matcher.id()]
        found[key] = pytest.approx(matcher.weight(), rel=1e-6), details
        matcher.next()
    return found


def snapshot(ix):
    """The live documents, numbered from 0."""
    documents, postings = [], {}
    with ix.reader() as whole:
        schema = whole.schema
        for reader, _ in whole.leaf_readers():
            live = list(reader.all_doc_ids())
            renumber = {docnum: number for number, docnum in enumerate(live, len(documents))}
            documents += [_document(reader, docnum) for docnum in live]
            for name, term in reader.all_terms():
                if not isinstance(schema[name], SpellField):
                    found = _postings(reader.postings(name, term), schema[name].format, renumber)
                    if found:
                        postings.setdefault((name, term), {}).update(found)
    return documents, postings


def _document(reader, docnum):
    found = {"stored": reader.stored_fields(docnum)}
    for name in reader.schema.names(reader.indexed_field_names()):
        field = reader.schema[name]
        if length := reader.doc_field_length(docnum, name):
            found[name, "length"] = length
        if field.column_type and reader.has_column(name):
            value = reader.column_reader(name, translate=False)[docnum]
            if value != getattr(field.column_type, "_default", b""):
                found[name, "column"] = value
        if field.vector and reader.has_vector(docnum, name):
            found[name, "vector"] = _postings(reader.vector(docnum, name), field.vector)
    return found


def assert_same(ours, theirs):
    (our_documents, our_postings), (documents, postings) = snapshot(ours), snapshot(theirs)
    assert _plain(our_documents) == documents
    assert _plain(our_postings) == postings


def _plain(value):
    """Without tolerances, which cannot stand on both sides of a comparison."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return getattr(value, "expected", value)


def assert_caches_match_the_index(ix):
    def unexpected():
        raise AssertionError("The writer left this cache out.")

    for segment in latest_commit(ix).segments:
        reader = segment.reader
        for name in reader.indexed_field_names():
            field = reader.schema[name]
            pairs = [(postings_key(name), decode_field(reader, name))]
            if has_labels(field):
                pairs.append((labels_key(reader.schema, name), read_labels(reader, name, None)))
            for key, expected in pairs:
                cached = segment.cache.get(key, unexpected, writable=False).as_dict()
                for part, values in expected.as_dict().items():
                    assert np.array_equal(cached[part], values), (key, part)
