"""The read-only back end for an index that stock Whoosh made. It takes Whoosh's own syntax."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from whoosh import fields, highlight, index, qparser, query, searching

from whoosh_tfidf.backends.page import Hit, Page, Snippet
from whoosh_tfidf.backends.protocol import Backend, Reading, Snapshot
from whoosh_tfidf.engine.search import Search
from whoosh_tfidf.errors import InputError, UnknownDocumentError, UnknownFieldError
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.index.registry import release
from whoosh_tfidf.query.fields import CATEGORY
from whoosh_tfidf.query.request import Request
from whoosh_tfidf.query.syntax import check_query
from whoosh_tfidf.searcher import RankingSearcher, open_searcher
from whoosh_tfidf.searcher.leaves import keywords_of
from whoosh_tfidf.searcher.translation import Translator
from whoosh_tfidf.stages.stage import Stage

_USUAL_IDS = ("id", "docno", "doc_id", "docid", "path", "url")
_OPENING = 200  # Characters in the snippet of a text with no match.
_PART = 2000
# To Whoosh's parser, the mark at the end of a question is a wildcard.
_QUESTION_MARK = re.compile(r"\?(?!\S)")


class StockBackend(Backend):
    """A document's id is its `id_field`, or its number if there is no such field."""

    def __init__(
        self, path: Path, name: str, searched: Sequence[str], id_field: str | None
    ) -> None:
        self._path = path
        try:
            self._index = index.open_dir(str(path), name)
        except (ImportError, AttributeError) as error:
            raise InputError(
                f"The schema of {path} refers to code that is not here ({error}). Run this command "
                "where the program that made the index is installed, or add it to PYTHONPATH."
            ) from None
        schema = self._index.schema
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

    @property
    def index(self) -> index.FileIndex:
        return self._index

    @property
    def language(self) -> str:
        return "en"  # It only settles the encoding of files that a command reads.

    def snapshot(self) -> "_StockSnapshot":
        return _StockSnapshot(self.searcher(), self._fields, self._id_field)

    def searcher(self) -> RankingSearcher:
        return open_searcher(self._index)

    def info(self) -> dict[str, Any]:
        return {
            "generation": self._index.latest_generation(),
            "bytes": sum(file.stat().st_size for file in self._path.iterdir()),
        }

    def close(self) -> None:
        release(self._index)


class _StockSnapshot(Snapshot):
    def __init__(self, searcher: RankingSearcher, searched: list[str], id_field: str | None):
        self._searcher, self._fields, self._id_field = searcher, searched, id_field
        self._parser = qparser.MultifieldParser(searched, searcher.schema, group=qparser.OrGroup)

    def read(
        self, text: str, model: Any, stages: tuple[Stage, ...], needs_all: bool, syntax: bool
    ) -> Reading:
        if needs_all or not syntax:
            raise InputError("A stock index takes Whoosh's own syntax, such as a AND b.")
        searcher, parsed = self._searcher, self._parse(text)
        translated = Translator(searcher, searcher.matcher()).node(parsed, model)
        keywords = tuple(keywords_of(searcher.statistics, parsed))
        return Reading(Request(translated, model, stages, keywords, text), [])

    def search(self, request: Request, offset: int, limit: int, snippets: bool) -> Page:
        search = self._search(request)
        top = [(score, docnum) for docnum, score in search.best(offset + limit)[offset:]]
        results = searching.Results(self._searcher, self._parse(request.text), top)
        results.formatter, results.fragmenter.charlimit = _BestFragment(), None
        return Page([self._hit(hit, snippets) for hit in results[:]], len(search.docnums()), {})

    def explain(self, request: Request, id: str) -> Explanation | None:
        for name, docnum in self._named():
            if name == id:
                return self._search(request).explain(docnum)
        raise UnknownDocumentError(id)

    def ids(self) -> list[str]:
        return [id for id, _ in self._named()]

    def __len__(self) -> int:
        return self._searcher.doc_count()

    def info(self) -> dict[str, Any]:
        return {
            "documents": len(self),
            "fields": {name: type(kind).__name__ for name, kind in self._searcher.schema.items()},
            "searched": self._fields,
            "id_field": self._id_field,
            "segments": len(self._searcher.statistics.segments),
        }

    def _search(self, request: Request) -> Search:
        searcher = self._searcher
        return Search(searcher.matcher().under(request.model), request, searcher.stored_fields)

    def _parse(self, text: str) -> query.Query:
        check_query(text)
        try:
            return self._parser.parse(_QUESTION_MARK.sub(" ", text))
        except Exception as error:  # It raises every kind, a bare Exception among them.
            raise InputError(f"Whoosh cannot parse this query ({error}). Simplify it.") from None

    def _id(self, stored: dict[str, Any], docnum: int) -> str:
        return str(stored.get(self._id_field or "", docnum))

    def _named(self) -> Iterator[tuple[str, int]]:
        # An id field need not be indexed, so only the stored values can be relied on.
        for docnum in self._searcher.statistics.live.nonzero()[0].tolist():
            yield self._id(self._searcher.stored_fields(docnum), docnum), docnum

    def _hit(self, hit: searching.Hit, snippets: bool) -> Hit:
        stored = dict(hit.fields())
        id = self._id(stored, hit.docnum)
        title, url, labels = (stored.pop(name, None) for name in ("title", "url", CATEGORY))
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
