"""Set the words and phrases that stand for each other, or list them.

FILE has a group on each line, as in: tv, television, flat screen
It replaces the groups that were set before. Nothing is indexed again.
"""

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection
from whoosh_tfidf.cli.texts import add_encoding
from whoosh_tfidf.sources import ReadOptions
from whoosh_tfidf.sources.synonyms import read_synonyms

EXAMPLES = """
whoosh-tfidf synonyms shop.index synonyms.txt
whoosh-tfidf synonyms shop.index
whoosh-tfidf synonyms shop.index --clear
"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="or - for standard input")
    parser.add_argument("--clear", action="store_true", help="remove all synonyms")
    add_encoding(parser)
    parser.add_json()


def run(arguments: Arguments) -> None:
    is_given = arguments.file is not None
    if is_given and arguments.clear:
        arguments.misused("give either a FILE or --clear")
    with open_collection(arguments.index, "synonyms") as collection:
        if is_given:
            options = ReadOptions(collection.language, arguments.encoding)
            collection.set_synonyms(read_synonyms(arguments.file, options))
        elif arguments.clear:
            collection.set_synonyms([])
        groups = collection.snapshot().lexicon.synonyms.groups
    if arguments.json:
        terminal.say_json({"synonyms": groups})
    elif is_given or arguments.clear:
        terminal.say(f"{arguments.index} has {terminal.counted(len(groups), 'synonym group')}.")
    else:
        for group in groups:
            terminal.say(", ".join(f'"{text}"' if "," in text else text for text in group))
