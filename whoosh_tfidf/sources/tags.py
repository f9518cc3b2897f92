"""Markup's tags as they are written, for what has to be settled before it is parsed."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable

_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_CLOSED_BY_THE_NEXT = "colgroup|dd|dt|li|option|p|tbody|td|th|thead|tr"
_NEEDS_NO_END = frozenset(f"{_VOID}|{_CLOSED_BY_THE_NEXT}".split("|"))
_TAG = re.compile(r"<(?P<end>/?)(?P<name>[a-z][\w:-]*+)(?P<rest>[^<>]*+)>", re.IGNORECASE)
_XML_ONLY = re.compile(
    rf"""<(?:
        script\b[^<>]*+(?<!/)> .*? (?:</script|\Z)  # What a script holds is no markup.
        | !\[CDATA\[ (?P<text>.*?) (?:\]\]>|\Z)
        | (?!(?:{_VOID})[\s/>]) (?P<name>[a-z][\w:-]*+) [^<>]*+ (?<=/)>
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)

Tag = re.Match[str]


def xml_as_html(markup: str) -> str:
    """To an HTML parser, `<script/>` takes in the rest of the page, and CDATA is a comment."""

    def respelled(found: Tag) -> str:
        if found["name"]:
            return f"{found[0][:-2]}></{found['name']}>"
        return found[0] if found["text"] is None else html.escape(found["text"])

    return _XML_ONLY.sub(respelled, markup)


def needs_no_end(name: str) -> bool:
    return name.lower() in _NEEDS_NO_END


def elements(markup: str) -> Iterator[tuple[Tag, Tag | None]]:
    """Each start tag with its end tag, if it has one. Refuses nesting past the limit."""
    stack: list[tuple[str, Tag]] = []
    open_names: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(markup):
        name = tag["name"].lower()
        if not tag["end"]:
            stack.append((name, tag))
            open_names[name] += 1
            depth += name not in _NEEDS_NO_END
            if depth > limits.HTML_DEPTH:
                raise Unreadable(
                    f"elements are nested more than {limits.HTML_DEPTH:,} deep. Close them."
                )
        elif open_names[name]:
            closed = None
            while closed != name:
                closed, start = stack.pop()
                open_names[closed] -= 1
                depth -= closed not in _NEEDS_NO_END
                yield start, tag if closed == name else None
    yield from ((start, None) for _, start in stack)
