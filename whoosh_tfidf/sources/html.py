"""A web page to its title and main text."""

import re
from collections import Counter
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable

_NEVER_TEXT = (
    "script, style, noscript, template, svg, iframe, object, canvas, audio, video, select, "
    "button, dialog, rt, rp, annotation, [hidden]:not([hidden=until-found]), "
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
_MAIN = ("[role=main]", "main", "article")
_BLOCKS = (
    "address, article, aside, blockquote, br, caption, center, dd, details, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, label, "
    "legend, li, main, ol, p, pre, section, summary, table, td, textarea, th, tr, ul"
)
_BLOCK_NAMES = set(_BLOCKS.split(", "))
_PERMALINK_MARKS = {"¶", "#", "§", "🔗"}
# The paragraph separator keeps blocks apart from the line ends that only wrap the source.
_BREAK = "\u2029"
_TAG = re.compile(r"<(/?)([a-z][\w:-]*+)[^<>]*+>", re.IGNORECASE)
# These have no content, or are closed by the next of their kind.
_FLAT_TAG = re.compile(
    "area|base|br|col|colgroup|dd|dt|embed|hr|img|input|li|link|meta|option|p|param|source|tbody"
    "|td|th|thead|tr|track|wbr"
)


def read_html(markup: str) -> dict[str, Any]:
    page = _parse(markup)
    element = page.css_first("head > title")
    title = _one_line(element)
    _remove(page.root, f"{_NEVER_TEXT}, {_NAVIGATION}")
    main = _main_of(page)
    heading, text = _heading_and_text(main)
    # "Heading — Site name" would make every page match the site's name in its title.
    if heading and re.match(rf"{re.escape(heading)}\s+[-–—|·•»:]", title):
        title = heading
    return page_fields(title or heading, text)


def read_fragment(markup: str) -> tuple[str, str]:
    """The first top heading and the text of markup that has no site around it."""
    page = _parse(markup)
    _remove(page.root, _NEVER_TEXT)
    return _heading_and_text(page.body)


def _heading_and_text(root: Any) -> tuple[str, str]:
    if root is None:
        return "", ""
    for link in root.css(":is(h1, h2, h3, h4, h5, h6, dt) a[href^='#']"):
        if link.text().strip() in _PERMALINK_MARKS:
            link.decompose(recursive=False)
    for block in root.css(_BLOCKS):
        block.insert_before(_BREAK)
        block.insert_after(_BREAK)
    lines = (" ".join(block.split()) for block in root.text().split(_BREAK))
    return _one_line(root.css_first("h1")), "\n".join(filter(None, lines))


def page_fields(title: str, text: str) -> dict[str, Any]:
    """A heading that became the title is not text too, or snippets would repeat it."""
    return {"title": title, "text": text.removeprefix(f"{title}\n")}


def _parse(markup: str) -> Any:
    from selectolax.lexbor import LexborHTMLParser

    # Parsing takes time in the square of the depth, so the depth is estimated beforehand.
    if markup.count("<") > 4 * limits.HTML_DEPTH:
        _check_depth(markup)
    return LexborHTMLParser(markup)


def _check_depth(markup: str) -> None:
    stack: list[tuple[str, int]] = [("", 0)]
    open_tags: Counter[str] = Counter()
    for tag in _TAG.finditer(markup):
        name = tag[2].lower()
        if tag[1]:
            while open_tags[name]:
                open_tags[closed := stack.pop()[0]] -= 1
                if closed == name:
                    break
        # A closing slash counts in drawings and formulas, but means nothing on a block.
        elif not tag[0].endswith("/>") or name in _BLOCK_NAMES:
            stack.append((name, stack[-1][1] + (not _FLAT_TAG.fullmatch(name))))
            open_tags[name] += 1
            if stack[-1][1] > limits.HTML_DEPTH:
                raise Unreadable(
                    f"elements are nested more than {limits.HTML_DEPTH:,} deep. Close them."
                )


def _main_of(page: Any) -> Any:
    for selector in _MAIN:
        found = page.css(selector)
        if len(found) == 1 and found[0].text().strip():
            return found[0]
    _remove(page.root, f":is({_SURROUNDINGS}):not(main *, article *, section *)")
    return page.body


def _remove(root: Any, selector: str) -> None:
    # Innermost first, so that no node is touched after its parent has gone.
    for node in reversed(root.css(selector)):
        # A class such as "sidebar" on a wrapper of the whole page only describes its layout.
        if node.tag not in ("html", "body") and not (node.tag == "div" and _holds_page(node)):
            node.decompose(recursive=False)


def _holds_page(node: Any) -> bool:
    return node.css_first("main, [role=main]") is not None


def _one_line(node: Any) -> str:
    return "" if node is None else " ".join(node.text().split())
