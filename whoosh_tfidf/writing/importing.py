"""The documents of any Whoosh reader, as segments that can be merged into an index."""

from collections.abc import Iterator
from os import urandom

from whoosh.codec.whoosh3 import W3Segment
from whoosh.fields import Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.reading import IndexReader
from whoosh.writing import SegmentWriter

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.segments.commits import latest_commit
from whoosh_tfidf.segments.segment import Segment


def segments_of(reader: IndexReader, schema: Schema) -> Iterator[Segment]:
    for name, theirs in reader.schema.items():
        if name in schema and type(theirs.format) is not type(schema[name].format):
            raise InputError(f"The reader's field {name!r} is of another type than this index's.")
    for leaf, _ in reader.leaf_readers():
        if type(leaf.segment()) is W3Segment:
            yield Segment.of(leaf)
        elif leaf.doc_count():
            # Another codec, such as BufferedWriter's. The name keeps Whoosh's scratch folder apart.
            scratch = RamStorage().create_index(leaf.schema, urandom(8).hex())
            with SegmentWriter(scratch) as writer:
                writer.add_reader(leaf)
            yield from latest_commit(scratch).segments
