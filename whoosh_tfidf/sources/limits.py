"""How much input is read before it is refused. docs/files.md states each figure."""

from whoosh_tfidf.sources.errors import Unreadable

DOCUMENT_CHARACTERS = 32_000_000
# A JSON file is held in memory whole; tables and JSON Lines are streamed and have no limit.
JSON_FILE_CHARACTERS = 512_000_000
FRONT_MATTER_CHARACTERS = 100_000
# Text packs about 4 to 1, and logs 30 to 1; gzip's own ceiling is about 1,000 to 1.
GZIP_RATIO = 200
GZIP_FREE_BYTES = 32_000_000
VALUE_DEPTH = 100
HTML_DEPTH = 5_000

TOO_DEEP = f"values are nested more than {VALUE_DEPTH} deep. Flatten them."


def too_long(what: str, limit: int, line: int = 0) -> Unreadable:
    return Unreadable(f"{what} is over the limit of {limit:,} characters. Split it up.", line)
