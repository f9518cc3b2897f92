"""Documents to standard Whoosh segments, in bulk."""

from whoosh_tfidf.writing.writer import BulkWriter, bulk_writer

__all__ = ["BulkWriter", "bulk_writer"]
