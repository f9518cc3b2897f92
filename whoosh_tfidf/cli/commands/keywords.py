"""List the words that mark a document or a text. With neither, those that mark each category."""

from typing import Any

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.opening import open_collection, view_of
from whoosh_tfidf.cli.texts import add_subject, subject

EXAMPLES = """
whoosh-tfidf keywords site.index docs/guide/setup.md
whoosh-tfidf keywords site.index --file draft.md --limit 5
whoosh-tfidf keywords site.index
"""


def add_arguments(parser: Parser) -> None:
    add_subject(parser, required=False)
    parser.add_where("use only documents that meet it")
    parser.add_limit("words")
    parser.add_json()


def run(arguments: Arguments) -> None:
    limit = arguments.limit
    with open_collection(arguments.index, "keywords") as collection:
        view = view_of(arguments, collection)
        if given := subject(arguments, collection.language):
            words = view.keywords(id=given.get("id"), text=given.get("text"), limit=limit)
            _say_words(words, arguments.json)
        else:
            _say_categories(view.category_keywords(limit), arguments.json)


def _say_words(words: list[tuple[str, float]], as_json: bool) -> None:
    if as_json:
        terminal.say_json({"keywords": _records(words)})
    elif words:
        terminal.say_table([(word, f"{weight:.4f}") for word, weight in words], "<>")
    else:
        terminal.say("It has no keywords.")


def _say_categories(categories: dict[str, list[tuple[str, float]]], as_json: bool) -> None:
    if as_json:
        terminal.say_json({"categories": {name: _records(w) for name, w in categories.items()}})
    else:
        rows = [(name, ", ".join(word for word, _ in words)) for name, words in categories.items()]
        terminal.say_table(rows, "<<")


def _records(words: list[tuple[str, float]]) -> list[dict[str, Any]]:
    return [{"word": word, "weight": weight} for word, weight in words]
