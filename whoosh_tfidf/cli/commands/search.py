"""Find the documents that best match a query.

Any word matches. A query may also have "a phrase", +required, -excluded,
prefix* and title:word. A stock Whoosh index takes Whoosh's own syntax.
"""

from whoosh_tfidf.backends.page import Page
from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser, whole_number
from whoosh_tfidf.cli.hits import say_hits
from whoosh_tfidf.cli.opening import open_index

EXAMPLES = """
whoosh-tfidf search site.index convert string to int
whoosh-tfidf search site.index '"exact phrase" +needed -unwanted inst*'
whoosh-tfidf search site.index logging --category howto --limit 3 --json
whoosh-tfidf search whoosh.index "red wine" --field body --ranking max+markov
"""
_FACETS_SHOWN = 4


def add_arguments(parser: Parser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="the words to look for")
    parser.add_limit("hits")
    parser.add_argument(
        "--offset", type=whole_number(0), default=0, metavar="N", help="how many hits to skip"
    )
    parser.add_ranking()
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_index(arguments) as index:
        page = index.search(
            " ".join(arguments.query),
            limit=arguments.limit,
            offset=arguments.offset,
            category=arguments.category,
            ranking=arguments.ranking,
            expand=arguments.expand,
        )
    if arguments.json:
        terminal.say_json(page.as_dict())
        return
    say_hits(page.hits, arguments.offset + 1)
    terminal.say(_summary(page, arguments.offset, arguments.category))
    if len(page.facets) > 1 or (page.facets and not page.total):
        counts = [f"{name} {count:,}" for name, count in page.facets.items()]
        more = len(counts) - _FACETS_SHOWN
        ending = f" and {more:,} more" if more > 0 else ""
        terminal.say((f"By category: {', '.join(counts[:_FACETS_SHOWN])}{ending}", terminal.DIM))
    if page.suggestion:
        terminal.say("Did you mean: ", (page.suggestion, terminal.BOLD))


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
