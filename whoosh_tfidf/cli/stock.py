"""An index that stock Whoosh made, behind the few calls of `Collection` that the commands use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from whoosh import fields, highlight, index, qparser, query, searching

from whoosh_tfidf.backends.page import Hit, Page, Snippet
from whoosh_tfidf.collection.rankings import resolve
from whoosh_tfidf.collection.syntax import check_query
from whoosh_tfidf.errors import InputError, UnknownDocumentError, UnknownFieldError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import release
from whoosh_tfidf.searcher import RankingSearcher, open_searcher

_CATEGORY = "category"
_USUAL_IDS = ("id", "docno", "doc_id", "docid", "path", "url")
_OPENING = 200  # Characters in the snippet of a text with no match.
_PART = 2000
# To Whoosh's parser, the mark at the end of a question is a wildcard.
_QUESTION_MARK = re.compile(r"\?(?!\S)")


class StockIndex:
    """A document's id is its `id_field`, or its number if there is no such field."""

    def __init__(
        self, path: Path, name: str, searched: Sequence[str], id_field: str | None
    ) -> None:
        self.path = path
        try:
            self.index = index.open_dir(str(path), name)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"The schema of {path} refers to code that is not here ({error}). Run this command "
                "where the program that made the index is installed, or add it to PYTHONPATH."
            ) from None
        self._schema = schema = self.index.schema
        for field in filter(None, [*searched, id_field]):
            if field not in schema:
                raise UnknownFieldError(field, schema.names())
        for field in searched:
            if not schema[field].indexed:
                raise InputError(f"The field {field!r} is not indexed, so it cannot be searched.")
        if id_field and not schema[id_field].stored:
            raise InputError(f"The field {id_field!r} is not stored, so it cannot name documents.")
        self._fields = list(searched) or _text_fields(schema)
        self._id_field = id_field or _id_field(schema)
        self._parser = qparser.MultifieldParser(self._fields, schema, group=qparser.OrGroup)

    def search(
        self,
        text: str,
        limit: int = 10,
        offset: int = 0,
        category: str | None = None,
        ranking: str | None = None,
        snippets: bool = True,
        expand: bool = False,
    ) -> Page:
        with self._searcher(ranking, expand) as searcher:
            options = self._filter(searcher, category)
            results = searcher.search(self._parse(text), limit=offset + limit, **options)
            results.formatter = _BestFragment()
            hits = [self._hit(hit, snippets) for hit in results[offset:]]
            return Page(hits, len(results), {})

    def explain(
        self, text: str, id: str, ranking: str | None, *, category: str | None, expand: bool
    ) -> Explanation:
        with self._searcher(ranking, expand) as searcher:
            options = self._filter(searcher, category)
            return searcher.explain(self._parse(text), self._docnum(searcher, id), **options)

    def ids(self) -> list[str]:
        with open_searcher(self.index) as searcher:
            return [id for id, _ in self._named(searcher)]

    def info(self) -> dict[str, Any]:
        with open_searcher(self.index) as searcher:
            return {
                "path": str(self.path),
                "documents": searcher.doc_count(),
                "fields": {name: type(kind).__name__ for name, kind in self._schema.items()},
                "searched": self._fields,
                "id_field": self._id_field,
                "segments": len(searcher.statistics.segments),
                "generation": self.index.latest_generation(),
                "bytes": sum(file.stat().st_size for file in self.path.iterdir()),
            }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        release(self.index)

    def _searcher(self, ranking: str | None, expand: bool) -> RankingSearcher:
        if expand:
            raise InputError("Expanding a query needs an index that `whoosh-tfidf index` made.")
        return open_searcher(self.index, *resolve(ranking, category_field=_CATEGORY))

    def _parse(self, text: str) -> query.Query:
        check_query(text)
        try:
            return self._parser.parse(_QUESTION_MARK.sub(" ", text))
        except Exception as error:  # It raises every kind, a bare Exception among them.
            raise InputError(f"Whoosh cannot parse this query ({error}). Simplify it.") from None

    def _filter(self, searcher: RankingSearcher, category: str | None) -> dict[str, Any]:
        if category is None:
            return {}
        members = searcher.statistics.labels(_CATEGORY).field.postings(category.encode())
        return {"filter": set(members.docnums.tolist())}

    def _id(self, stored: dict[str, Any], docnum: int) -> str:
        return str(stored.get(self._id_field or "", docnum))

    def _docnum(self, searcher: RankingSearcher, id: str) -> int:
        for name, docnum in self._named(searcher):
            if name == id:
                return docnum
        raise UnknownDocumentError(id)

    def _named(self, searcher: RankingSearcher) -> Iterator[tuple[str, int]]:
        # An id field need not be indexed, so only the stored values can be relied on.
        for docnum in searcher.statistics.live.nonzero()[0].tolist():
            yield self._id(searcher.stored_fields(docnum), docnum), docnum

    def _hit(self, hit: searching.Hit, snippets: bool) -> Hit:
        stored = dict(hit.fields())
        id = self._id(stored, hit.docnum)
        title, url, labels = (stored.pop(name, None) for name in ("title", "url", _CATEGORY))
        stored.pop(self._id_field or "", None)
        labels = labels if isinstance(labels, list | tuple) else [labels] if labels else []
        texts = {n: stored[n] for n in self._fields if snippets and isinstance(stored.get(n), str)}
        snippet = _snippet(hit, texts)
        title, url = str(title or ""), url and str(url)
        return Hit(id, float(hit.score), title, url, [*map(str, labels)], stored, snippet)


def _snippet(hit: searching.Hit, texts: dict[str, str]) -> Snippet:
    longest_first = sorted(texts, key=lambda name: -len(texts[name]))
    for name in longest_first:
        for part in _likely_parts(texts[name], hit.results.query_terms(fieldname=name)):
            if found := hit.highlights(name, text=part, top=1):
                return found
    text = texts[longest_first[0]] if texts else ""
    return Snippet.of(text[:_OPENING] + "…" * (len(text) > _OPENING), [])


def _likely_parts(text: str, terms: Iterable[tuple[str, bytes]]) -> Iterator[str]:
    """Whoosh analyses all that it is given, so a long text is first tried where a term shows."""
    if len(text) > _PART:
        stems = sorted(
            (term.decode(errors="ignore") for _, term in terms), key=lambda s: (-len(s), s)
        )
        for stem in stems:
            if found := re.search(rf"\b{re.escape(stem)}", text, re.IGNORECASE):
                yield text[max(found.start() - _PART // 10, 0) :][:_PART]
    yield text


class _BestFragment(highlight.Formatter):
    def format(self, fragments: Sequence[highlight.Fragment], replace: bool = False) -> Snippet:
        if not fragments:
            return Snippet.of("", [])
        best = fragments[0]
        start, end = best.startchar, best.endchar
        opening, closing = "…" * (start > 0), "…" * (end < len(best.text))
        shift = len(opening) - start
        matches: list[tuple[int, int]] = []
        for token in sorted(best.matches, key=lambda token: token.startchar):
            # N-grams overlap.
            left = max(token.startchar + shift, matches[-1][1] if matches else 0)
            if left < token.endchar + shift:
                matches.append((left, token.endchar + shift))
        return Snippet.of(opening + best.text[start:end] + closing, matches)


def _text_fields(schema: fields.Schema) -> list[str]:
    indexed = {name: kind for name, kind in schema.items() if kind.indexed}
    texts = [name for name, kind in indexed.items() if isinstance(kind, fields.TEXT)]
    words = [name for name, kind in indexed.items() if kind.scorable]
    return texts or words or [name for name, kind in indexed.items() if not kind.self_parsing()]


def _id_field(schema: fields.Schema) -> str | None:
    stored = {name: kind for name, kind in schema.items() if kind.stored}
    unique = (name for name, kind in stored.items() if getattr(kind, "unique", False))
    return next(unique, None) or next((name for name in _USUAL_IDS if name in stored), None)
