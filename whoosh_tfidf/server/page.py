"""The search page. Its script asks for the same markup without the frame, as `fragment=1`.

The style and script are inline and every link is a bare query string, so the page works at any
address, even behind a proxy that hides its prefix.
"""

from base64 import b64encode
from dataclasses import dataclass, replace
from hashlib import sha256
from html import escape
from importlib.resources import files
from urllib.parse import urlencode

from whoosh_tfidf.backends.page import Hit, Page
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.server.parameters import MAX_OFFSET, MAX_QUERY, Parameters
from whoosh_tfidf.server.site import Site

_HITS = 10
_CATEGORIES, _MORE_CATEGORIES = 6, 200
_STYLE, _SCRIPT = (
    files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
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
class _View:
    """What an address asks for."""

    q: str
    category: str | None = None
    offset: int = 0
    why: str = ""

    def link(self, markup: str, attributes: str = "", anchor: str = "") -> str:
        address = urlencode({name: value for name, value in vars(self).items() if value})
        return f'<a data-search href="?{escape(address)}{anchor}" {attributes}>{markup}</a>'


def search_page(site: Site, given: Parameters) -> str:
    typed = given.query()
    view = _View(site.finished(typed), given.category(), given.offset(), given.text("why"))
    status = results = ""
    if typed.strip():
        page = site.search(view.q, _HITS, view.offset, view.category)
        status = _summary(view, page.total)
        # What looks half typed may be misspelt instead.
        as_typed = page if view.q == typed else site.search(typed, 0, 0, None)
        results = _suggestion(view, as_typed) + _categories(view, page) + _hits(site, view, page)
        results += _pages(view, page)
    return _document(site, typed, status, results, framed=not given.text("fragment"))


def error_page(site: Site, message: str) -> str:
    return _document(site, "", message, "", framed=True)


def _summary(view: _View, total: int) -> str:
    count = {0: "No results", 1: "1 result"}.get(total, f"{total:,} results")
    return f"{count} for “{view.q.strip()}”" + (f" in {view.category}" if view.category else "")


def _document(site: Site, typed: str, status: str, results: str, framed: bool) -> str:
    name = escape(site.title)
    title = f"<title>{escape(typed) + ' – ' if typed.strip() else ''}{name}</title>"
    body = (
        f'<p id="status" role="status">{escape(status)}</p>'
        f'<main id="results" tabindex="-1">{results}</main>'
    )
    if not framed:
        return title + body
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex, nofollow">
<link rel="icon" href="data:,">
{title}
<style>{_STYLE}</style>
<header>
<h1>{name}</h1>
<form role="search">
<input type="search" name="q" value="{escape(typed)}" maxlength="{MAX_QUERY}" aria-label="Search"
 autocomplete="off" autocapitalize="off" spellcheck="false" {"" if typed else "autofocus"}>
<button>Search</button>
</form>
</header>
{body}
<script type="module">{_SCRIPT}</script>
</html>"""


def _suggestion(view: _View, page: Page) -> str:
    if not page.suggestion or page.suggestion == view.q:
        return ""
    return f"<p>Did you mean {_View(page.suggestion).link(escape(page.suggestion))}?</p>"


def _categories(view: _View, page: Page) -> str:
    def choice(name: str | None) -> str:
        label = f"{escape(name)} <small>{page.facets.get(name, 0):,}</small>" if name else "All"
        key = sha256((name or "").encode(errors="replace")).hexdigest()[:8]  # To keep the focus.
        current = ' aria-current="true"' * (name == view.category)
        return _View(view.q, name).link(label, f'id="in-{key}"{current}')

    names = list(page.facets)
    first, more = names[:_CATEGORIES], names[_CATEGORIES:_MORE_CATEGORIES]
    if view.category and view.category not in first:
        first.append(view.category)
        more = [name for name in more if name != view.category]
    if not first:
        return ""
    markup = f'<div class="categories">{"".join(map(choice, [None, *first]))}</div>'
    if more:
        markup += (
            "<details><summary>More categories</summary>"
            f'<div class="categories">{"".join(map(choice, more))}</div></details>'
        )
    return f'<nav aria-label="Categories">{markup}</nav>'


def _hits(site: Site, view: _View, page: Page) -> str:
    items = (_hit(site, view, hit, rank) for rank, hit in enumerate(page, view.offset + 1))
    return f'<ol class="hits" lang="{escape(site.collection.language)}">{"".join(items)}</ol>'


def _hit(site: Site, view: _View, hit: Hit, rank: int) -> str:
    title, url = escape(hit.title or hit.id), site.link(hit)
    if url:
        title = f'<a href="{escape(url)}">{title}</a>'
    is_open, why = view.why == hit.id, ""
    if is_open:
        why = f'<ul class="why">{_reasons(site.explain(view.q, hit.id, view.category))}</ul>'
    toggle = replace(view, why="" if is_open else hit.id).link(
        "Hide why" if is_open else "Why this result?", f'id="why-{rank}" lang="en"', f"#hit-{rank}"
    )
    source = escape(hit.url if url and hit.url else hit.id)
    return (
        f'<li id="hit-{rank}"><h2>{title}</h2><p class="source">{source} {toggle}</p>'
        f"<p>{hit.snippet.html}</p>{why}</li>"
    )


def _reasons(node: Explanation) -> str:
    text = f"<b>{_figure(node.value)}</b> {escape(node.description)}"
    if not node.details:
        return f"<li>{text}</li>"
    how = {"sum": "the sum of", "product": "the product of"}.get(node.operation or "", "from")
    if node.operation == "formula" and not any(part.details for part in node.details):
        inputs = ", ".join(f"{part.description} {_figure(part.value)}" for part in node.details)
        return f"<li>{text}<i>, {how} {escape(inputs)}</i></li>"
    return f"<li>{text}<i>, {how}</i><ul>{''.join(map(_reasons, node.details))}</ul></li>"


def _figure(value: float) -> str:
    return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"


def _pages(view: _View, page: Page) -> str:
    if page.total <= _HITS and not view.offset:
        return ""
    last = min(max(page.total - 1, 0), MAX_OFFSET) // _HITS * _HITS
    before, after = min(max(view.offset - _HITS, 0), last), view.offset + _HITS
    markup = ""
    if view.offset:
        markup += _View(view.q, view.category, before).link("← Previous", 'rel="prev"')
    if page.hits:
        markup += f"<span>{view.offset + 1:,}–{view.offset + len(page.hits):,}</span>"
    if after < page.total and after <= MAX_OFFSET:
        markup += _View(view.q, view.category, after).link("Next →", 'rel="next"')
    return f'<nav class="pages" aria-label="Pages">{markup}</nav>'
