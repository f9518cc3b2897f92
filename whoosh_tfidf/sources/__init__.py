"""Users' files to documents, and what to change in an index when they change.

A source is a folder, a file, or "-" for standard input. A document is a dict with `id` and
`text`, and perhaps `title`, `category`, `url` and further fields. JSON can hold all its values,
but for those of declared date fields.

To bring an index in line with its sources:

    update = Update(["docs", "faq.csv"], "site.index", manifest, ReadOptions(language="de"))
    for document in update.documents():    # new and changed files only, read as you go
        ...                                # upsert it
    outcome = update.outcome()
    ...                                    # delete outcome.deleted, then commit
    ...                                    # store outcome.manifest in that same commit

`manifest` is the last run's `outcome.manifest`, or None. Nothing here writes to the disk, so on
an error, cancel the batch and keep the old manifest. `Update(...)` itself only lists the files.
`update.files` and `documents(progress)` feed a progress bar; `Outcome` has the counts, the skipped
records and what was left out.

To read files with no index in sight: `for document, place in read(["faq.csv"]): ...`.

A user's mistake raises `SourceError`, an InputError whose message is ready to show once control
characters are taken out. Its subclasses are `BadRecord` and `DuplicateId`. Messages name these
command-line options: --encoding, --format, --id-column, --text-column, --exclude, --follow-links,
--locale and --forget.
"""

from whoosh_tfidf.sources.errors import BadRecord, Cause, DuplicateId, Place, SourceError
from whoosh_tfidf.sources.options import FORMATS, ReadOptions
from whoosh_tfidf.sources.reading import Record, read
from whoosh_tfidf.sources.update import Outcome, Update

__all__ = [
    "FORMATS",
    "BadRecord",
    "Cause",
    "DuplicateId",
    "Outcome",
    "Place",
    "ReadOptions",
    "Record",
    "SourceError",
    "Update",
    "read",
]
