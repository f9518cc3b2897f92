"""The argument parser, and the arguments that several commands share."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NoReturn

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.failures import MISUSED

Arguments = argparse.Namespace

_OPTION = re.compile(r"--[^\s=]+(=.*)?|-h|-n[0-9]*", re.DOTALL)


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, examples: str, usage: str | None = None):
        super().__init__(
            prog,
            usage,
            description,
            epilog="examples:" + examples.rstrip().replace("\n", "\n  "),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def parse(self, arguments: Sequence[str]) -> Arguments:
        """Options may stand anywhere before `--`. A word such as -draft is no option."""
        words = list(arguments)
        end = words.index("--") if "--" in words else len(words)
        options: list[str] = []
        texts = []
        for previous, word in pairwise(["", *words[:end]]):
            if _OPTION.fullmatch(word):
                options.append(word)
            elif self._takes_value(previous):
                options[-1] += f"={word}"
            else:
                texts.append(word)
        # Whether argparse keeps a second `--` depends on Python's version.
        texts += [word for word in words[end:] if word != "--"]
        return self.parse_args([*options, "--", *texts], Arguments(misused=self.error))

    def error(self, message: str) -> NoReturn:
        message = message.rstrip(".")
        terminal.error(f"{message[:1].upper()}{message[1:]}.")
        terminal.note(f"See `{self.prog} --help`.")
        sys.exit(MISUSED)

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="print JSON")

    def add_limit(self, what: str, default: int = 10) -> None:
        self.add_argument(
            "-n",
            "--limit",
            type=whole_number(1),
            default=default,
            metavar="N",
            help=f"how many {what} to show (default: {default})",
        )

    def add_fields(self) -> None:
        self.add_repeated(
            "--field",
            "NAME",
            "in a stock Whoosh index, a field to search; repeatable (default: text fields)",
        )
        self.add_argument(
            "--id-field",
            metavar="NAME",
            help="in a stock Whoosh index, the stored field that names a document",
        )

    def add_repeated(self, option: str, metavar: str, help: str, **more: Any) -> None:
        self.add_argument(option, action="append", default=[], metavar=metavar, help=help, **more)

    def add_where(self, what: str = "only documents that meet it") -> None:
        examples = "tags=steel, tags!=glass, 'price>=10', all:tags=red, has:price or no:price"
        self.add_repeated("--where", "CONDITION", f"{what}, as in {examples}; repeatable")

    def add_ranking(self) -> None:
        self.add_argument("--category", metavar="NAME", help="only documents in this category")
        self.add_where()
        self.add_argument(
            "--match",
            choices=("any", "all"),
            default="any",
            help="which of the words a hit needs (default: any)",
        )
        self.add_argument(
            "--no-syntax",
            action="store_false",
            dest="syntax",
            help="take quotes, signs, asterisks and colons in the query as plain text",
        )
        self.add_argument("--ranking", metavar="NAME", help=ranking_help())
        self.add_argument(
            "--expand", action="store_true", help="add words from the best hits to the query"
        )
        self.add_fields()

    def _takes_value(self, word: str) -> bool:
        action = self._option_string_actions.get(word)
        return action is not None and action.nargs != 0


def ranking_help() -> str:
    from whoosh_tfidf.searcher.rankings import MODELS, RERANKERS

    return (
        f"a model ({', '.join(MODELS)}), alone or with a re-ranker ({', '.join(RERANKERS)}), "
        "as in max+markov"
    )


def whole_number(least: int, most: int | None = None) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if text.isdecimal() and least <= int(text) and (most is None or int(text) <= most):
            return int(text)
        bounds = f"from {least} " + ("up" if most is None else f"to {most}")
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number {bounds}")

    return parse
