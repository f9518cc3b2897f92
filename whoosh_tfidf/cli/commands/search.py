"""Find the documents that best match a query.

Any word matches. A query may also have "a phrase", +required, -excluded,
prefix* and title:word. A stock Whoosh index takes Whoosh's own syntax.
With no query, it lists the documents.
"""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from whoosh_tfidf.backends.page import Page
from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser, whole_number
from whoosh_tfidf.cli.hits import say_hits, shown
from whoosh_tfidf.cli.opening import open_index, search_options

EXAMPLES = """
whoosh-tfidf search site.index convert string to int
whoosh-tfidf search site.index '"exact phrase" +needed -unwanted inst*'
whoosh-tfidf search site.index logging --category howto --limit 3 --json
whoosh-tfidf search shop.index kettle --where 'price<50' --sort -added --facet tags
whoosh-tfidf search shop.index --where tags=steel --where tags=glass --sort price
whoosh-tfidf search whoosh.index "red wine" --field body --ranking max+markov
"""
_CATEGORIES_SHOWN, _VALUES_SHOWN = 4, 10


def add_arguments(parser: Parser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="the words to look for")
    parser.add_limit("hits")
    parser.add_argument(
        "--offset", type=whole_number(0), default=0, metavar="N", help="how many hits to skip"
    )
    parser.add_repeated("--sort", "NAME", "a field to sort by, or -NAME to descend; repeatable")
    parser.add_repeated("--facet", "NAME", "a field whose values to count; repeatable")
    parser.add_ranking()
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_index(arguments) as index:
        options, text = search_options(arguments, index), " ".join(arguments.query)
        named = [*(options["where"] or ()), *(name.lstrip("-") for name in arguments.sort)]
        if not arguments.query:
            options["where"] = options["where"] or {}  # Any `where` makes it browse.
        page = index.search(
            text,
            limit=arguments.limit,
            offset=arguments.offset,
            sort=arguments.sort or None,
            facets=arguments.facet or None,
            **options,
        )
    if arguments.json:
        terminal.say_json(page.as_dict())
        return
    say_hits(page.hits, arguments.offset + 1, [*named, *arguments.facet], bool(text.strip()))
    terminal.say(_summary(page, arguments.offset, arguments.category))
    is_telling = len(page.facets) > 1 or (page.facets and not page.total)
    if is_telling and "category" not in page.field_facets:
        terminal.say((f"By category: {_counts(page.facets, _CATEGORIES_SHOWN)}", terminal.DIM))
    for name, facet in page.field_facets.items():
        terminal.say(f"By {name}{_span(facet.bounds)}: {_counts(facet.counts, _VALUES_SHOWN)}")
    if page.suggestion:
        terminal.say("Did you mean: ", (page.suggestion, terminal.BOLD))


def _counts(counts: Mapping[Any, int], most: int) -> str:
    parts = [
        f"{value} {count:,}" if isinstance(value, str) else f"{shown(value)} ({count:,})"
        for value, count in islice(counts.items(), most)
    ]
    more = len(counts) - most
    return (", ".join(parts) or "no values") + (f" and {more:,} more" if more > 0 else "")


def _span(bounds: tuple[Any, Any] | None) -> str:
    if bounds is None or isinstance(bounds[0], str | bool):
        return ""
    return f", from {shown(bounds[0])} to {shown(bounds[1])}"


def _summary(page: Page, offset: int, category: str | None) -> str:
    total = terminal.counted(page.total, "result") if page.total else "No results"
    if category is not None:
        total += f" in the category {category}"
    if len(page) == page.total:
        return f"{total}."
    if not page.hits:
        return f"{total}, all before --offset {offset}."
    last = offset + len(page)
    return f"{offset + 1:,}-{last:,} of {total}." + f" More: --offset {last}" * (last < page.total)
