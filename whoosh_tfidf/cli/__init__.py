"""The `whoosh-tfidf` command. Each subcommand is a module in `commands`, loaded when it is run."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Parser
from whoosh_tfidf.cli.failures import FAILED, INTERRUPTED, PIPE_CLOSED, describe

COMMANDS = {
    "index": "add folders and files to an index, or bring it up to date",
    "search": "find the documents that best match a query",
    "explain": "show how a document gets its score",
    "similar": "find the documents nearest to a document or a text",
    "similarity": "measure how alike two texts are",
    "keywords": "list the words that mark a document, a text or each category",
    "classify": "tell which category a text belongs to",
    "synonyms": "set or list the words that stand for each other",
    "evaluate": "compare rankings on queries with relevance judgments",
    "serve": "serve a search page and a JSON API",
    "info": "describe an index, and check it for damage",
    "copy": "back an index up, or put it in the place of another",
    "compact": "remove deleted text from the disk",
}
_EXAMPLES = """
whoosh-tfidf index site.index docs/ faq.csv
whoosh-tfidf search site.index "convert string to int"
whoosh-tfidf search --help
"""


def main() -> None:
    """The entry point. It sets up a process of its own, so programs should call `run`."""
    # Nothing here multiplies large matrices, and starting BLAS's threads outlasts a search.
    for name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Imports make many objects and no garbage.
    gc.set_threshold(100_000)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    terminal.set_up()
    status = run(sys.argv[1:])
    terminal.drop_unwritten()
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and give its exit status."""
    try:
        try:
            _dispatch(arguments)
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return int(stop.code or 0)
    except BrokenPipeError:
        return PIPE_CLOSED
    except KeyboardInterrupt:
        terminal.note("Interrupted.")
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("WHOOSH_TFIDF_TRACEBACK"):
            raise
        terminal.error(describe(error))
        return FAILED
    return 0


def _dispatch(arguments: Sequence[str]) -> None:
    name, *rest = arguments or ["--help"]
    if name not in COMMANDS:
        _run_without_command(name)
        return
    command = import_module(f"{__name__}.commands.{name}")
    parser = Parser(f"whoosh-tfidf {name}", command.__doc__ or "", command.EXAMPLES)
    parser.add_argument("index", metavar="INDEX", help="the index's folder")
    command.add_arguments(parser)
    command.run(parser.parse(rest))


def _run_without_command(first: str) -> None:
    listing = "".join(f"\n  {name:12}{summary}" for name, summary in COMMANDS.items())
    description = f"Index files, and search them with TF-IDF ranking.\n\ncommands:{listing}"
    parser = Parser("whoosh-tfidf", description, _EXAMPLES, usage="%(prog)s COMMAND INDEX ...")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    if first == "--version":
        from importlib.metadata import version

        terminal.say(f"whoosh-tfidf {version('whoosh-tfidf')}")
    elif first in ("-h", "--help", "help"):
        parser.print_help()
    else:
        parser.error(f"no command {first!r}. The commands are: {', '.join(COMMANDS)}")
