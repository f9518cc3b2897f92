"""Whoosh's Results, with highlights anywhere in a text and matched terms on demand."""

import copy
from array import array
from typing import Any

from whoosh import highlight
from whoosh.searching import Hit, Results

from whoosh_tfidf.arrays import locate


class RankedResults(Results):
    source: Any  # The ArrayCollector that made it. A wrapping collector may replace `collector`.
    top_n: list[tuple[Any, int]]

    def query_terms(self, expand: bool = False, fieldname: str | None = None) -> set[Any]:
        if not expand:
            return super().query_terms(expand, fieldname)
        terms = {term for term in self.source.plan.terms() if fieldname in (None, term[0])}
        return {
            (name, term) for name, term in terms if self.searcher.statistics.field(name).has(term)
        }

    def has_matched_terms(self) -> bool:
        return self.source.terms or "termdocs" in vars(self)

    def __getattr__(self, name: str) -> Any:
        # Few callers read these for every match, so they are made on first use.
        if name not in ("termdocs", "docterms") or not self.source.terms:
            raise AttributeError(name)
        docnums, termdocs = self.source.docnums(), {}
        docterms: dict[int, list[tuple[str, bytes]]] = {}
        for term in dict.fromkeys(self.source.plan.terms()):
            holders = self.searcher.statistics.field(term[0]).postings(term[1]).docnums
            if found := docnums[locate(docnums, holders)[0]].tolist():
                termdocs[term] = array("I", found)
                for docnum in found:
                    docterms.setdefault(docnum, []).append(term)
        self.termdocs, self.docterms = termdocs, docterms
        return vars(self)[name]

    def filter(self, results: Results) -> None:
        """Unlike Whoosh's, it keeps nothing when given nothing, and `len()` follows."""
        self.docset = self.docs() & results.docs()
        self.top_n = [item for item in self.top_n if item[1] in self.docset]
        self._total = len(self.docset)

    def upgrade_and_extend(self, results: Results) -> None:
        super().upgrade_and_extend(results)
        self._total = len(self.docs())


class WholeTextHighlighter(highlight.Highlighter):
    """Lifts the limit of 32,768 characters that Whoosh's fragmenters have by default."""

    def highlight_hit(self, hitobj: Hit, *args: Any, **kwargs: Any) -> str:
        unlimited = copy.copy(self)
        if getattr(self.fragmenter, "charlimit", None) == highlight.DEFAULT_CHARLIMIT:
            unlimited.fragmenter = copy.copy(self.fragmenter)
            unlimited.fragmenter.charlimit = None
        return highlight.Highlighter.highlight_hit(unlimited, hitobj, *args, **kwargs)
