"""The words of a collection, as it indexed them and as people write them."""

from collections.abc import Sequence

from whoosh_tfidf.analysis import Analyzer
from whoosh_tfidf.backends.folder.contents import Contents
from whoosh_tfidf.backends.folder.options import holds_option
from whoosh_tfidf.backends.folder.schema import SPELLING_MARK, TEXT, WORDS
from whoosh_tfidf.engine.matching import Matcher
from whoosh_tfidf.index.memory import Cache
from whoosh_tfidf.index.spelling import corrections
from whoosh_tfidf.query.synonyms import Synonyms

_MANY_WORDS = 400  # From here on, stemming each word with some start takes too long.
_CORRECTED_SIZES = range(3, 41)
_TWO_EDITS_FROM = 5  # Letters. In a shorter word, two edits make another word.


class FolderLexicon:
    """A `Lexicon`. Only words that a live document holds come out of it."""

    def __init__(self, matcher: Matcher, contents: Contents, synonyms: Synonyms) -> None:
        self._matcher, self._contents, self._index = matcher, contents, matcher.index
        self.analyzer: Analyzer = self._index.schema[TEXT].analyzer
        self.fields, self.synonyms = contents.fields, synonyms
        self.doc_count = self._index.doc_count
        self._options = Cache[str, bool](lambda option: holds_option(matcher, contents, option))

    @property
    def word_count(self) -> int:
        return self._index.field(TEXT).total_length

    def occurrences(self, term: bytes, field: str = TEXT) -> int:
        return int(self._matcher.located(field, term).postings.cf)

    def document_counts(self, terms: Sequence[bytes]) -> dict[bytes, int]:
        field = self._index.field(TEXT)
        found = field.find(terms)
        counts = zip(found.tolist(), field.document_counts(found).tolist(), strict=True)
        return {term: count for term, count in counts if count}

    def occurrences_starting(self, start: bytes) -> int:
        return self._index.field(TEXT).occurrences_starting(start)

    def holds_option(self, option: str) -> bool:
        return self._options[option]

    def stems_behind(self, start: str) -> set[str]:
        words = self._commonest(self.analyzer.fold(start), _MANY_WORDS)
        return {self.analyzer.term(start), *(self.analyzer.term(word) for word, _ in words)}

    def completions(self, start: str, limit: int) -> list[str]:
        words = self._commonest(self.analyzer.fold(start), limit)
        return [self._with_accents(*pair) for pair in words]

    def correction(self, word: str) -> str | None:
        folded = self.analyzer.fold(word)
        if len(folded) not in _CORRECTED_SIZES or any(map(str.isdigit, folded)):
            return None
        for edits in (1, 2) if len(folded) >= _TWO_EDITS_FROM else (1,):
            near = corrections(self._index.field(WORDS), folded, edits)
            if near := [each for each in near if not each.term.startswith(SPELLING_MARK)]:
                # People rarely get the first letter wrong.
                best = max(near, key=lambda c: c.documents * (20 if c.term[0] == folded[0] else 1))
                return self._with_accents(best.term, best.documents)
        return None

    def written_form(self, term: bytes) -> str:
        """The commonest word behind a term of the TEXT field, in lower case with its accents."""
        stem = term.decode()
        # A stemmer may rewrite the last letter: "librari" is from "library".
        for word, count in self._commonest(stem[:-1] if len(stem) > 3 else stem, _MANY_WORDS):
            if self.analyzer.term(word) == stem:
                return self._with_accents(word, count)
        # The stem is not the start of its words, or it is a part of a word.
        postings = self._index.field(TEXT).postings(term)
        if len(postings.docnums):
            text = self._contents.indexed_text(int(postings.docnums[postings.length.argmin()]))
            for word in dict.fromkeys(self.analyzer.words(text)):
                if self.analyzer.term(word) == stem:
                    return word.lower()
        return stem

    def _commonest(self, start: str, limit: int | None = None) -> list[tuple[str, int]]:
        """The words that begin so, with their numbers of documents."""
        field = self._index.field(WORDS)
        if not len(words := field.starting(start.encode())):
            return []
        counts = field.document_counts(words)
        order = (-counts).argsort(kind="stable")[:limit]
        order = order[counts[order] > 0]
        commonest = map(bytes.decode, words.subset(order).tolist())
        return list(zip(commonest, counts[order].tolist(), strict=True))

    def _with_accents(self, folded: str, count: int) -> str:
        """The way that most of the `count` documents with a word write it."""
        spellings = self._commonest(f"{SPELLING_MARK}{folded} ")
        if spellings and spellings[0][1] >= count - sum(own for _, own in spellings):
            return spellings[0][0].partition(" ")[2]
        return folded
