"""Texts that a command takes as an argument or reads from a file."""

from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.sources import ReadOptions, read
from whoosh_tfidf.sources.options import format_of


def add_subject(parser: Parser, required: bool) -> None:
    """The arguments of a command that works on one document or text."""
    parser.add_argument("id", nargs="?", metavar="ID", help="a document in the index")
    parser.add_argument("--text", help="a text instead, or - for standard input")
    parser.add_argument("--file", metavar="PATH", help="a file instead, in any format of `index`")
    add_encoding(parser)
    parser.set_defaults(needs_subject=required)


def add_encoding(parser: Parser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the input (default: detected)")


def subject(arguments: Arguments, language: str) -> dict[str, str]:
    """The id or the text, as a keyword argument."""
    given = sum(value is not None for value in (arguments.id, arguments.text, arguments.file))
    if given > 1 or given < arguments.needs_subject:
        arguments.misused("give one of ID, --text and --file")
    if arguments.file is not None:
        return {"text": whole_file(arguments.file, arguments, language)}
    if arguments.text == "-":
        return {"text": whole_file("-", arguments, language)}
    pairs = ("id", arguments.id), ("text", arguments.text)
    return {name: value for name, value in pairs if value is not None}


def texts_in(name: str, options: ReadOptions) -> list[tuple[str, str]]:
    """The id and the text, title included, of each document in a source."""
    return [
        (document["id"], "\n".join(filter(None, [document.get("title"), document["text"]])))
        for document, _ in read([name], options)
    ]


def whole_file(name: str, arguments: Arguments, language: str) -> str:
    options = ReadOptions(language, arguments.encoding, format="text", private_pages=True)
    if (format_of(name) or "text") == "text":  # Its title would be the file's name.
        texts = [document["text"] for document, _ in read([name], options)]
    else:
        texts = [text for _, text in texts_in(name, options)]
    if len(texts) != 1:
        raise InputError(f"{name} holds {len(texts):,} documents. Give a file with one.")
    return texts[0]
