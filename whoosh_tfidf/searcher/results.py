"""Whoosh's Results, with highlights anywhere in a text and matched terms on demand."""

import copy
from array import array
from collections.abc import Iterator
from typing import Any

from whoosh import fields, highlight
from whoosh.searching import Hit, Results, Searcher

from whoosh_tfidf.arrays import locate
from whoosh_tfidf.engine.expansion import expand, range_numbers
from whoosh_tfidf.index.registry import statistics_of
from whoosh_tfidf.query import tree


class RankedResults(Results):
    source: Any  # The ArrayCollector that made it. A wrapping collector may replace `collector`.
    top_n: list[tuple[Any, int]]

    def __init__(self, source: Any, top_n: list[tuple[Any, int]]) -> None:
        # Not Whoosh's, which makes a highlighter that few searches use.
        self.collector = self.source = source
        self.searcher, self.q, self.top_n = source.top_searcher, source.q, top_n
        self.docset: set[int] | None = None
        self._total: int | None = None
        self._facetmaps: dict[str, Any] = {}
        self._char_cache: dict[Any, Any] = {}

    def query_terms(self, expand: bool = False, fieldname: str | None = None) -> set[Any]:
        if not expand:
            return super().query_terms(expand, fieldname)
        terms = terms_of(self.searcher, self.source.query)
        return {term for term in terms if fieldname in (None, term[0])}

    def has_matched_terms(self) -> bool:
        return self.source.terms or "termdocs" in vars(self)

    def __getattr__(self, name: str) -> Any:
        # Few callers read these, so they are made on first use.
        if name == "highlighter":
            self.highlighter = _WholeTextHighlighter()
        elif name in ("termdocs", "docterms") and self.source.terms:
            self._find_matched_terms()
        elif name == "filtered_count" and "allowed" in vars(self):
            self.filtered_count = self.source.filtered_count()
        else:
            raise AttributeError(name)
        return vars(self)[name]

    def filter(self, results: Results) -> None:
        """Unlike Whoosh's, it keeps nothing when given nothing, and `len()` follows."""
        self.docset = kept = self.docs() & results.docs()
        self.top_n = [item for item in self.top_n if item[1] in kept]
        self._total = len(kept)

    def upgrade_and_extend(self, results: Results) -> None:
        super().upgrade_and_extend(results)
        self._total = len(self.docs())

    def _find_matched_terms(self) -> None:
        docnums, termdocs = self.source.search.docnums(), {}
        docterms: dict[int, list[tuple[str, bytes]]] = {}
        for term in terms_of(self.searcher, self.source.query):
            holders = self.searcher.statistics.field(term[0]).postings(term[1]).docnums
            if found := docnums[locate(docnums, holders)[0]].tolist():
                termdocs[term] = array("I", found)
                for docnum in found:
                    docterms.setdefault(docnum, []).append(term)
        self.termdocs, self.docterms = termdocs, docterms


def terms_of(searcher: Searcher, root: tree.Node) -> list[tuple[str, bytes]]:
    """The (field, term) pairs of the index that a match may hold."""
    index = statistics_of(searcher.reader())

    def own(leaf: tree.Node) -> Iterator[tuple[str, bytes]]:
        match leaf:
            case tree.Term(name, term):
                yield name, term
            case tree.Phrase(name, terms):
                yield from ((name, term) for term in terms)
            case tree.Expansion(name):
                yield from ((name, term) for term in expand(index.field(name), leaf).tolist())
            case tree.Range(name) if not isinstance(index.schema[name], fields.NUMERIC):
                field = index.field(name)
                yield from ((name, t) for t in field.select(range_numbers(field, leaf)).tolist())
            case tree.Given(source=source) if source is not None:
                yield from source.existing_terms(searcher.reader(), expand=True)

    pairs = dict.fromkeys(pair for leaf in tree.leaves(root) for pair in own(leaf))
    return [(name, t) for name, t in pairs if max(index.field(name).numbers(t), default=-1) >= 0]


class _WholeTextHighlighter(highlight.Highlighter):
    """Lifts the limit of 32,768 characters that Whoosh's fragmenters have by default."""

    def highlight_hit(self, hitobj: Hit, *args: Any, **kwargs: Any) -> str:
        unlimited = copy.copy(self)
        if getattr(self.fragmenter, "charlimit", None) == highlight.DEFAULT_CHARLIMIT:
            unlimited.fragmenter = copy.copy(self.fragmenter)
            unlimited.fragmenter.charlimit = None
        return highlight.Highlighter.highlight_hit(unlimited, hitobj, *args, **kwargs)
