"""Copy the latest commit of an index to another folder, while others go on writing to it.

The copy is checked for damage, and holds no text of deleted documents.
"""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection

EXAMPLES = """
whoosh-tfidf copy site.index backups/monday.index
whoosh-tfidf copy new.index site.index --replace
"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a new or empty folder")
    parser.add_argument(
        "--replace",
        action="store_true",
        help="if TARGET holds an index, swap its content in one commit, even while it is served",
    )


def run(arguments: Arguments) -> None:
    with open_collection(arguments.index, "copy") as collection:
        collection.copy(arguments.target, arguments.replace)
    with open_collection(arguments.target, "copy") as copy:
        terminal.say(f"Copied {terminal.counted(len(copy), 'document')} to {arguments.target}.")
