"""Whether a collection has a word with a dash before it, as a command's options are written."""

import re

import numpy as np

from whoosh_tfidf.arrays import Ints, distinct
from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.folder.offsets import word_starts
from whoosh_tfidf.backends.folder.schema import TEXT, TITLE
from whoosh_tfidf.engine.matching import Matcher
from whoosh_tfidf.index.positions import POSITION
from whoosh_tfidf.query.tree import Term

_SLAB = 1 << 14  # Documents that are looked at together.


def holds_option(matcher: Matcher, contents: Contents, option: str) -> bool:
    """The index has no punctuation, so this looks at the byte before each use of the word."""
    analyzer = matcher.index.schema[TEXT].analyzer
    term = analyzer.term(analyzer.words(option)[0]).encode()
    # Brackets and quotes may open it, but "well-known" and "--known" have no -known.
    written = re.compile(rf"(?<!\S)[^\w\s-]*{re.escape(option)}(?!\w)").search
    for docnum in matcher.located(TITLE, term).read()[0].tolist():
        if written(contents.stored[docnum][TITLE]):
            return True
    word, holders = matcher.keyword(Term(TEXT, term)), matcher.located(TEXT, term).read()[0]
    for start in range(0, len(holders), _SLAB):
        docnums = holders[start : start + _SLAB]
        places = word.places(docnums)
        dashed = _after_lone_dash(contents, docnums[places >> 32], places & POSITION)
        if any(written(contents.texts.text(docnum)) for docnum in distinct(dashed).tolist()):
            return True
    return False


def _after_lone_dash(contents: Contents, docnums: Ints, positions: Ints) -> Ints:
    """The documents in which these words follow a dash, and that dash follows no letter a to z."""
    in_text = positions < contents.word_counts(docnums)
    docnums = docnums[in_text]
    starts = word_starts(contents.texts, contents.offsets, docnums, positions[in_text])
    dashed = contents.texts.bytes_at(docnums, starts - 1) == ord("-")
    before = contents.texts.bytes_at(docnums[dashed], starts[dashed] - 2)
    return docnums[dashed][~np.isin(before, range(ord("a"), ord("z") + 1))]
