"""A Markdown page to its title and text."""

import html
from collections.abc import Iterator
from functools import cache
from typing import Any

from whoosh_tfidf.sources.html import HIDING_ELEMENTS, read_fragment
from whoosh_tfidf.sources.tags import Tag, elements, needs_no_end, xml_as_html


def read_markdown(source: str) -> dict[str, Any]:
    markup = _renderer()(source)
    return read_fragment(_harmless(xml_as_html(markup)) if "<" in source else markup)


@cache
def _renderer() -> Any:
    import mistune

    return mistune.create_markdown(escape=False, plugins=["table", "strikethrough"])


def _harmless(markup: str) -> str:
    """The markup with no tag left that would hide prose which its author meant to be read."""
    parts, done = [], 0
    for tag, replacement in sorted(_replacements(markup), key=lambda pair: pair[0].start()):
        parts += [markup[done : tag.start()], replacement]
        done = tag.end()
    return "".join([*parts, markup[done:]])


def _replacements(markup: str) -> Iterator[tuple[Tag, str]]:
    for start, end in elements(markup):
        name = start["name"]
        # `<Option>` is a type or one of MDX's components, and not the element of that name.
        is_own_name = not (name.islower() or (name.isupper() and len(name) > 1))
        if end is None and (is_own_name or not needs_no_end(name)):
            # As in `Vec<Object>`. A tag with attributes was meant as markup, and is no text.
            is_markup = "=" in start["rest"] or start["rest"].endswith("/")
            yield start, "" if is_markup else html.escape(start[0])
        elif end and name.lower() in HIDING_ELEMENTS and (is_own_name or name == "button"):
            yield start, " "
            yield end, " "
