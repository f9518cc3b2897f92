"""Tell which of the index's categories a text belongs to. There is no training step."""

from typing import Any

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection, view_of
from whoosh_tfidf.cli.texts import add_encoding, texts_in, whole_file
from whoosh_tfidf.sources import FORMATS, ReadOptions

EXAMPLES = """
whoosh-tfidf classify news.index "The striker scored twice"
whoosh-tfidf classify news.index - < article.txt
whoosh-tfidf classify news.index --file inbox.csv --text-column Message --json
"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("text", nargs="*", metavar="TEXT", help="the text, or - for standard input")
    add("--file", metavar="SOURCE", help="instead, each document of a file, a folder or -")
    add(
        "--method",
        metavar="NAME",
        help="ridge (the default), or markov for that of Zhou, Yu and Guo (2015)",
    )
    parser.add_where("learn only from documents that meet it")
    parser.add_limit("categories", default=5)
    parser.add_json()
    add_encoding(parser)
    add("--format", metavar="NAME", help=f"of a SOURCE of unknown type: {', '.join(FORMATS)}")
    add("--text-column", action="append", default=[], metavar="NAME", help="of a table")
    add("--id-column", metavar="NAME", help="of a table")


def run(arguments: Arguments) -> None:
    if bool(arguments.text) == (arguments.file is not None):
        arguments.misused("give either a TEXT or --file")
    with open_collection(arguments.index, "classify") as collection:
        view = view_of(arguments, collection)
        if arguments.text:
            text = " ".join(arguments.text)
            if text == "-":
                text = whole_file(text, arguments, collection.language)
            _say_one(view.classify(text, arguments.method)[: arguments.limit], arguments)
            return
        options = ReadOptions(
            collection.language,
            arguments.encoding,
            arguments.format,
            id_column=arguments.id_column,
            text_columns=arguments.text_column,
        )
        documents = texts_in(arguments.file, options)
        answers = view.classify_many([text for _, text in documents], arguments.method)
    pairs = [
        (id, each[: arguments.limit]) for (id, _), each in zip(documents, answers, strict=True)
    ]
    if arguments.json:
        terminal.say_json({"documents": [{"id": id, **_record(each)} for id, each in pairs]})
    else:
        rows = [(id, each[0][0], f"{each[0][1]:.4f}") for id, each in pairs]
        terminal.say_table(rows, "<<>", ("id", "category", "score"))


def _say_one(scores: list[tuple[str, float]], arguments: Arguments) -> None:
    if arguments.json:
        terminal.say_json(_record(scores))
    else:
        terminal.say_table([(name, f"{score:.4f}") for name, score in scores], "<>")


def _record(scores: list[tuple[str, float]]) -> dict[str, Any]:
    ranked = [{"category": name, "score": score} for name, score in scores]
    return {"category": scores[0][0], "scores": ranked}
