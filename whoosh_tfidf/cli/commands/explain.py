"""Show how a document gets the score that `search` gives it with the same options."""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_index, search_options
from whoosh_tfidf.errors import InputError

EXAMPLES = """
whoosh-tfidf explain site.index "string to int"
whoosh-tfidf explain site.index "string to int" docs/numbers.md --ranking max
"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("query", metavar="QUERY", help="in quotes, if it has several words")
    parser.add_argument("id", nargs="?", metavar="ID", help="a document (default: the best hit)")
    parser.add_ranking()
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_index(arguments) as index:
        options = search_options(arguments, index)
        if (id := arguments.id) is None:
            page = index.search(arguments.query, limit=1, snippets=False, **options)
            if not page.hits:
                raise InputError("The query has no results, so there is nothing to explain.")
            id = page.hits[0].id
        explanation = index.explain(arguments.query, id, **options)
    if arguments.json:
        terminal.say_json({"id": id, **explanation.as_dict()})
        return
    terminal.say((id, terminal.BOLD))
    for line in str(explanation).split("\n"):
        terminal.say(line)
