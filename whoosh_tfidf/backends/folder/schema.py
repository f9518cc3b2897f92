"""The fields of a collection's index."""

from functools import cache
from typing import Any

from whoosh import fields, formats

from whoosh_tfidf.analysis import Analyzer, analyzer
from whoosh_tfidf.query import fields as names

ID = names.ID
TEXT = names.TEXT  # Indexes the text, the title and any `Text` fields. Its column has the text.
TITLE = names.TITLE
CATEGORY = names.CATEGORY
URL = names.URL
FIELDS = "fields"  # Whatever else it takes to give a document back as it came.
WORDS = "words"  # Unstemmed, for prefixes, completions and suggestions.
OFFSETS = "offsets"  # Where each word of the text lies, for snippets.

SPELLING_MARK = "="


def make_schema(language: str) -> fields.Schema:
    stems = analyzer(language)
    return fields.Schema(
        **{
            ID: fields.ID(stored=True, unique=True),
            # Stored fields are compressed together; a snippet can be cut straight from a column.
            TEXT: fields.TEXT(stems, sortable=True),
            TITLE: fields.TEXT(stems, stored=True),
            CATEGORY: fields.ID(stored=True),
            URL: fields.STORED(),
            FIELDS: fields.STORED(),
            WORDS: fields.FieldType(formats.Existence(), word_analyzer(language)),
            OFFSETS: fields.COLUMN(),
        }
    )


@cache
def word_analyzer(language: str) -> Analyzer:
    """Schemas pickle this name, so it is part of the stored format."""
    return _WordAnalyzer(language)


word_analyzer.__module__ = "whoosh_tfidf.collection.schema"


class _WordAnalyzer(Analyzer):
    """Gives each word folded and, if it has accents, a second term such as "=hauser häuser"."""

    def __init__(self, language: str) -> None:
        super().__init__(language)
        stems = analyzer(language)
        # With the very same method, the writer cuts a text once for both fields.
        self.__dict__.update(words=stems.words, spans=stems.spans, fold=stems.fold)

    def parts(self, word: str) -> tuple[str, ...]:
        if word.isascii() and "'" not in word:
            return ()
        folded, written = self.fold(word), word.lower().replace("’", "'").replace("\xad", "")
        if "'" in written and not written.endswith("'t"):
            written = written.partition("'")[0]
        if written == folded or len(written) > 2 * len(folded):
            return ()
        return (f"{SPELLING_MARK}{folded} {written}",)

    def __reduce__(self) -> tuple[Any, ...]:
        return word_analyzer, (self.language,)

    def __repr__(self) -> str:
        return f"word_analyzer({self.language!r})"
