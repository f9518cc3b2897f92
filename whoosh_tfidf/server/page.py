"""The search page. Its script asks for the same markup without the frame, as `fragment=1`.

The style and script are inline and every link is a bare query string, so the page works at any
address, even behind a proxy that hides its prefix.
"""

from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from whoosh_tfidf.server.parameters import MAX_OFFSET, MAX_QUERY, Parameters
from whoosh_tfidf.server.site import Site, largest

_HITS, _UNFOLDED_CATEGORIES = 10, 6
_STYLE, _SCRIPT = (
    files(__package__).joinpath("templates", name).read_text("utf-8")
    for name in ("page.css", "page.js")
)
_STYLE_HASH, _SCRIPT_HASH = (
    b64encode(sha256(text.encode()).digest()).decode() for text in (_STYLE, _SCRIPT)
)
POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; script-src 'sha256-{_SCRIPT_HASH}';"
    " connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none';"
    " frame-ancestors 'self'"
)


@dataclass(frozen=True)
class View:
    """What an address asks for."""

    q: str
    category: str | None = None
    offset: int = 0
    why: str = ""

    @property
    def address(self) -> str:
        return "?" + urlencode({name: value for name, value in vars(self).items() if value})

    def previous(self, total: int) -> "View | None":
        last = min(max(total - 1, 0), MAX_OFFSET) // _HITS * _HITS
        offset = min(max(self.offset - _HITS, 0), last)
        return View(self.q, self.category, offset) if self.offset else None

    def next(self, total: int) -> "View | None":
        offset = self.offset + _HITS
        return View(self.q, self.category, offset) if offset <= min(total - 1, MAX_OFFSET) else None


class SearchPage:
    def __init__(self, title: str) -> None:
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters.update(thousands="{:,}".format, figure=_figure, digest=_digest)
        self._templates.globals.update(
            title=title, View=View, style=_STYLE, script=_SCRIPT, max_query=MAX_QUERY
        )

    def answer(self, site: Site, given: Parameters) -> str:
        typed = given.query()
        view = View(site.finished(typed), given.category(), given.offset(), given.text("why"))
        results = self._results(site, view, typed) if typed.strip() else {"status": ""}
        template = "fragment.html" if given.text("fragment") else "page.html"
        return self._templates.get_template(template).render(results, typed=typed)

    def error(self, message: str) -> str:
        return self._templates.get_template("page.html").render(typed="", status=message)

    def _results(self, site: Site, view: View, typed: str) -> dict[str, Any]:
        page = site.search(view.q, _HITS, view.offset, view.category)
        # What looks half typed may be misspelt instead.
        as_typed = page if view.q == typed else site.search(typed, 0, 0, None)
        names = list(largest(page.facets, [view.category]))
        unfolded = names[:_UNFOLDED_CATEGORIES]
        if view.category and view.category not in unfolded:
            unfolded.append(view.category)
        return {
            "site": site,
            "view": view,
            "page": page,
            "status": _summary(view, page.total),
            "suggestion": None if as_typed.suggestion == view.q else as_typed.suggestion,
            "categories": unfolded,
            "more_categories": [name for name in names if name not in unfolded],
            "previous": view.previous(page.total),
            "next": view.next(page.total),
        }


def _summary(view: View, total: int) -> str:
    count = {0: "No results", 1: "1 result"}.get(total, f"{total:,} results")
    return f"{count} for “{view.q.strip()}”" + (f" in {view.category}" if view.category else "")


def _figure(value: float) -> str:
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"


def _digest(name: str | None) -> str:
    return sha256((name or "").encode(errors="replace")).hexdigest()[:8]
