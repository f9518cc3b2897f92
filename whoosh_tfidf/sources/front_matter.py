"""The fields at the top of a page, in YAML, TOML or JSON."""

import json
import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from whoosh_tfidf.sources import limits
from whoosh_tfidf.sources.errors import Unreadable
from whoosh_tfidf.sources.fields import Columns, folded

_FENCED = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE
)
_OPENS_WITH_A_KEY = re.compile(r"""(?:#.*+\s*+)*+\s*+["']?[\w-]+["']? ?(?::\s|=)""")
_SAYS_IF_PUBLIC = re.compile(
    r"""^[ \t{"']*+(?:draft|published|noindex|robots)["' \t]*[:=]""", re.IGNORECASE | re.MULTILINE
)
_COLUMNS = Columns(
    {"title": ("title",), "category": ("category", "categories"), "url": ("url", "permalink")}
)
_TYPED_SCALARS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}


def split_front_matter(source: str, strings: Iterable[str] = ()) -> tuple[dict[str, Any], str]:
    """The fields, and the rest of the page. YAML gives those named in `strings` as written."""
    if re.match(r'\s*\{\s*"', source):
        with suppress(ValueError):
            front, end = json.JSONDecoder().raw_decode(source.lstrip())
            return _COLUMNS.fields(front), source.lstrip()[end:]
    if not (match := _FENCED.match(source)):
        return {}, source
    fence, block = match.groups()
    first_line = source.count("\n", 0, match.start(2)) + 1
    try:
        front = _read_block(fence, block, first_line, set(map(folded, strings)))
    except Unreadable:
        if _OPENS_WITH_A_KEY.match(block) or _SAYS_IF_PUBLIC.search(block):
            raise
        return {}, source  # It is prose between two horizontal rules.
    # To YAML, a heading between two rules is only a comment.
    if not front and block.startswith("\n") and block.strip():
        return {}, source
    return _COLUMNS.fields(front), source[match.end() :]


def _read_block(fence: str, block: str, first_line: int, strings: set[str]) -> dict[str, Any]:
    if len(block) > limits.FRONT_MATTER_CHARACTERS:
        raise limits.too_long("the front matter", limits.FRONT_MATTER_CHARACTERS, 1)
    front = (
        _read_yaml(block, first_line, strings) if fence == "---" else _read_toml(block, first_line)
    )
    if not isinstance(front, dict):
        raise Unreadable(
            "the front matter has no fields. Put a space after each colon.", first_line
        )
    return front


def _read_toml(block: str, first_line: int) -> Any:
    try:
        return tomllib.loads("\n" * (first_line - 1) + block)
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"the front matter is not valid TOML: {error}.", first_line) from None


def _read_yaml(block: str, first_line: int, strings: set[str]) -> Any:
    import yaml

    allowance = 10 * limits.FRONT_MATTER_CHARACTERS

    def value_of(node: Any, depth: int, verbatim: bool) -> Any:
        # Walking the nodes ourselves counts an alias each time that it is used.
        nonlocal allowance
        allowance -= 10 + len(node.value)
        if allowance < 0:
            raise Unreadable("the front matter's aliases expand too far. Use fewer.", first_line)
        if depth > limits.VALUE_DEPTH:
            raise Unreadable(limits.TOO_DEEP, first_line)
        if isinstance(node, yaml.SequenceNode):
            return [value_of(item, depth + 1, verbatim) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for key, item in node.value:
                name = str(value_of(key, depth + 1, True))
                # YAML would turn the title "No" into False, and the category "3.10" into 3.1.
                is_string = name in _COLUMNS or folded(name) in strings
                mapping[name] = value_of(item, depth + 1, not depth and is_string)
            merged = mapping.pop("<<", [])
            for other in merged if isinstance(merged, list) else [merged]:
                mapping = (other if isinstance(other, dict) else {}) | mapping
            return mapping
        if node.tag in _TYPED_SCALARS and (not verbatim or node.tag.endswith("null")):
            return constructor.construct_object(node)
        return node.value

    constructor = yaml.constructor.SafeConstructor()
    try:
        root = yaml.compose(block, yaml.SafeLoader)
        return {} if root is None else value_of(root, 0, False)
    except Unreadable:
        raise
    except (yaml.YAMLError, ValueError, LookupError) as error:
        mark = getattr(error, "problem_mark", None)
        raise Unreadable(
            f"the front matter is not valid YAML: {getattr(error, 'problem', error)}. "
            "Put quotes around a value that holds a colon or starts with a sign.",
            first_line + (mark.line if mark else 0),
        ) from None
