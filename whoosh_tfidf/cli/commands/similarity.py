"""Measure how alike two texts are, from 0 to 1, by their keywords and the order of these.

The index supplies the weight of each word.
"""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection
from whoosh_tfidf.cli.texts import add_encoding, whole_file

EXAMPLES = """
whoosh-tfidf similarity site.index "string to int" "int to string"
whoosh-tfidf similarity site.index --files draft.md docs/guide/setup.md
"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("texts", nargs=2, metavar="TEXT", help="each in quotes")
    parser.add_argument("--files", action="store_true", help="the two are paths of files")
    add_encoding(parser)
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_collection(arguments.index, "similarity") as collection:
        texts = [
            whole_file(text, arguments, collection.language)
            if arguments.files or text == "-"
            else text
            for text in arguments.texts
        ]
        found = collection.similarity(*texts)
    if arguments.json:
        terminal.say_json(found.as_dict())
        return
    parts = {"similarity": found, "cosine": found.cosine, "keyword order": found.order}
    terminal.say_table([(name, f"{value:.4f}") for name, value in parts.items()], "<>")
