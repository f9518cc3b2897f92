"""A web page to its title and main text."""

import re
from collections import deque
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.tags import elements, xml_as_html

HIDING_ELEMENTS = (
    "title script style noscript template svg iframe object canvas audio video select button "
    "dialog rt rp annotation"
).split()
_HEADINGS = ":is(h1, h2, h3, h4, h5, h6, dt, summary)"
# A button that folds a panel out names its subject, and the panel is there to be read.
_READABLE = f"button[aria-expanded], button[aria-controls], button:has({_HEADINGS})"
_NEVER_TEXT = (
    f":is({', '.join(HIDING_ELEMENTS)}):not({_READABLE}), "
    "[hidden]:not([hidden=until-found], [role=region], [role=tabpanel]), "
    ".headerlink, .header-anchor, .hash-link, .anchorjs-link, .viewcode-link, .linenos"
)
_NAVIGATION = (
    "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], "
    ".breadcrumb, .breadcrumbs, .skip-link, .mw-editsection"
)
# Around the main text these are the site's furniture; within it they hold titles and footnotes.
_SURROUNDINGS = (
    "header, footer, aside, [role=complementary], #header, #footer, #sidebar, #nav, #menu, "
    ".footer, .sidebar, .sphinxsidebar, .navbar, .nav, .menu"
)
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, center, dd, details, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, label, "
    "legend, li, main, ol, p, pre, section, summary, table, td, textarea, th, tr, ul"
)
_PERMALINK_MARKS = {"¶", "#", "§", "🔗"}
# The paragraph separator keeps blocks apart from the line ends that only wrap the source.
_BREAK = "\u2029"


def read_html(markup: str) -> dict[str, Any]:
    page = _parse(xml_as_html(markup))
    # Any stray element ends the head early, and so puts the title into the body.
    title = _one_line(page.css_first("title:not(svg *)"))
    robots = _robots(page)
    _remove(page.root, f"{_NEVER_TEXT}, {_NAVIGATION}")
    heading, text = _heading_and_text(_main_of(page))
    # "Heading — Site name" would make every page match the site's name in its title.
    if heading and re.match(rf"{re.escape(heading)}\s+[-–—|·•»:]", title):
        title = heading
    return {"title": title or heading, "text": text, "robots": robots}


def read_fragment(markup: str) -> dict[str, Any]:
    """For markup that has no site around it. Its first top heading is the title."""
    page = _parse(markup)
    robots = _robots(page)
    _remove(page.root, _NEVER_TEXT)
    heading, text = _heading_and_text(page.body)
    return {"title": heading, "text": text, "robots": robots}


def _robots(page: Any) -> str:
    return ",".join(tag.attributes.get("content") or "" for tag in page.css("meta[name=robots i]"))


def _heading_and_text(root: Any) -> tuple[str, str]:
    if root is None:
        return "", ""
    for link in root.css(f"{_HEADINGS} a[href^='#']"):
        if link.text().strip() in _PERMALINK_MARKS:
            link.decompose(recursive=False)
    for block in root.css(_BLOCKS):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    lines = (" ".join(block.split()) for block in root.text().split(_BREAK))
    return _one_line(root.css_first("h1")), "\n".join(filter(None, lines))


def _parse(markup: str) -> Any:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes time in the square of the depth, so too deep a page is refused beforehand.
    if markup.count("<") > 4 * limits.HTML_DEPTH:
        deque(elements(markup), maxlen=0)
    page = LexborHTMLParser(markup)
    # A question that opens when clicked is its heading's only words, unlike "Copy link".
    for heading in page.css(f"{_HEADINGS}:has(button)"):
        button = heading.css_first("button")
        if button and not any(map(str.isalpha, heading.text().replace(button.text(), "", 1))):
            button.unwrap()
    return page


def _main_of(page: Any) -> Any:
    for selector in ("[role=main]", "main"):
        found = page.css(selector)
        if len(found) == 1 and found[0].text().strip():
            return found[0]
    _remove(page.root, f":is({_SURROUNDINGS}):not(main *, article *, section *)")
    # A lone article may as well be a teaser or a comment beside the page's own text.
    found = page.css("article:not(aside *)")
    if len(found) == 1:
        has_the_title = len(found[0].css("h1")) == len(page.css("h1")) == 1
        if has_the_title or 2 * len(_one_line(found[0])) > len(_one_line(page.body)):
            return found[0]
    return page.body


def _remove(root: Any, selector: str) -> None:
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(root.css(selector)):
        # A class such as "sidebar" on a wrapper of the whole page only describes its layout.
        if node.tag not in ("html", "body") and not (node.tag == "div" and _holds_page(node)):
            node.decompose(recursive=False)


def _holds_page(node: Any) -> bool:
    return node.css_first("main, [role=main], article h1") is not None


def _one_line(node: Any) -> str:
    return "" if node is None else " ".join(node.text().split())
