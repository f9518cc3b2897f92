"""Find the documents nearest to a document or a text."""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.hits import say_hits
from whoosh_tfidf.cli.opening import open_collection, where_in
from whoosh_tfidf.cli.texts import add_subject, subject
from whoosh_tfidf.sources.conditions import similar_among

EXAMPLES = """
whoosh-tfidf similar site.index docs/guide/setup.md
whoosh-tfidf similar site.index --text "reading and writing zip archives"
whoosh-tfidf similar site.index --file draft.md --limit 3
"""


def add_arguments(parser: Parser) -> None:
    add_subject(parser, required=True)
    parser.add_where()
    parser.add_limit("documents")
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_collection(arguments.index, "similar") as collection:
        given = subject(arguments, collection.language)
        where = where_in(arguments, collection)
        hits = similar_among(collection, where, given.get("id"), given.get("text"), arguments.limit)
    if arguments.json:
        terminal.say_json({"hits": [hit.as_dict() for hit in hits]})
    elif hits:
        say_hits(hits)
    else:
        terminal.say("No document is similar.")
