"""Remove the text of deleted and replaced documents from the disk."""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection

EXAMPLES = """
whoosh-tfidf compact site.index
"""


def add_arguments(parser: Parser) -> None:
    """It has none but INDEX."""


def run(arguments: Arguments) -> None:
    with open_collection(arguments.index, "compact") as collection:
        collection.compact()
        kept = terminal.counted(len(collection), "document")
    terminal.say(f"{arguments.index} holds {kept}, and no deleted text.")
