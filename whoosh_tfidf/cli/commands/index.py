"""Add folders and files to an index, making it if need be.

It reads HTML, Markdown, text, CSV, TSV, JSON and JSON Lines, gzipped or not.
Run it again to take in what has changed and drop what is gone. A source keeps
its options from run to run; give an empty one ('') to restore the default.
A run that fails changes nothing.
"""

from argparse import BooleanOptionalAction
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from whoosh.index import LockError

from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.backends.folder.manifests import MANIFEST_FILES
from whoosh_tfidf.backends.folder.marker import is_collection
from whoosh_tfidf.backends.protocol import Changes
from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.declaring import TYPES, Declaring, declaration
from whoosh_tfidf.cli.terminal import counted
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.sources import FORMATS, BadRecord, Outcome, ReadOptions, SourceError, Update

EXAMPLES = """
whoosh-tfidf index site.index docs/ faq.csv --language de
whoosh-tfidf index site.index docs/ --exclude 'genindex*' --exclude drafts
whoosh-tfidf index shop.index items.csv --id-column SKU --text-column Details
whoosh-tfidf index shop.index items.csv --field price:float --field added:date --locale de
whoosh-tfidf index shop.index items.csv --field tags:str --list-column tags
whoosh-tfidf index site.index - < pages.jsonl
whoosh-tfidf index site.index --forget faq.csv
"""
_COLUMNS = ("id", "title", "category", "url")
_SKIPS_SHOWN = 50
_PATIENCE = 30
_OWN_FILES = ("collection.*", MANIFEST_FILES, "_MAIN_*", "MAIN_*")


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("sources", nargs="*", metavar="SOURCE", help="a folder, a file, or - for standard input")
    add(
        "--language",
        metavar="CODE",
        help="such as en, de or zh; set by the first run (default: en)",
    )
    parser.add_repeated(
        "--exclude",
        "PATTERN",
        "names or paths to leave out, from now on; repeatable, and '' clears them",
    )
    add(
        "--follow-links",
        action=BooleanOptionalAction,
        help="also read what links lead to outside the source",
    )
    parser.add_repeated("--forget", "SOURCE", "remove an earlier source's documents; repeatable")
    parser.add_repeated(
        "--field",
        "NAME:TYPE",
        f"a field to declare for good, as {TYPES}; repeatable",
        type=declaration,
    )
    add(
        "--locale",
        metavar="NAME",
        help="how numbers and dates are written, such as en_US or de (default: any that is clear)",
    )
    add("--skip-bad", action="store_true", help="list bad records and go on without them")
    add("--encoding", metavar="NAME", help="such as utf-8, cp1250 or gbk (default: detected)")
    add(
        "--format",
        metavar="NAME",
        help=f"of standard input and files of unknown type: {', '.join(FORMATS)}",
    )
    parser.add_json()
    columns = parser.add_argument_group("columns of tables and JSON (default: found by name)")
    columns.add_argument(
        "--text-column", action="append", default=[], metavar="NAME", help="repeat to join several"
    )
    columns.add_argument(
        "--list-column",
        action="append",
        default=[],
        metavar="NAME",
        help="its cells hold several values; repeatable",
    )
    for field in _COLUMNS:
        columns.add_argument(f"--{field}-column", metavar="NAME")


def run(arguments: Arguments) -> None:
    if not arguments.sources and not arguments.forget:
        arguments.misused("give the index's folder, and then at least one SOURCE to read")
    with _collection(Path(arguments.index), arguments.language) as collection:
        try:
            outcome = _update(collection, arguments)
        except BadRecord as bad:
            raise SourceError(
                f"{bad} Nothing was changed; --skip-bad goes on without such records."
            ) from None
        total = len(collection)
    _report(outcome, total, arguments)


@contextmanager
def _collection(path: Path, language: str | None) -> Iterator[Collection]:
    """The index. If it is made here and the run fails, it goes again."""
    if is_collection(path):
        with Collection.open(path) as collection:
            if language and analyzer(language).language != collection.language:
                raise InputError(
                    f"{path} is in the language {collection.language!r}, which cannot be changed. "
                    "Leave out --language, or give a new folder for the index."
                )
            yield collection
        return
    new_folders = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        collection = Collection.create(path, language or "en")
    except FileExistsError:
        raise FileExistsError(
            f"{path} is neither an index that this command made nor an empty folder, so nothing is "
            "written to it. The index's folder comes first, and then the sources."
        ) from None
    except OSError:
        if new_folders:
            _remove(path, new_folders)
        raise
    try:
        with collection:
            yield collection
    except BaseException:
        if _is_unused(path):
            _remove(path, new_folders)
        raise


def _is_unused(path: Path) -> bool:
    """Another run may have found the new index, and be writing to it."""
    with suppress(LockError, OSError), Collection.open(path) as collection, collection.batch(0):
        return collection.index.latest_generation() == 0
    return False


def _remove(path: Path, new_folders: list[Path]) -> None:
    with suppress(OSError):
        for pattern in _OWN_FILES:
            for file in path.glob(pattern):
                file.unlink()
        for folder in new_folders:
            folder.rmdir()


def _update(collection: Collection, arguments: Arguments) -> Outcome:
    options = ReadOptions(
        language=collection.language,
        encoding=arguments.encoding,
        format=arguments.format,
        text_columns=arguments.text_column,
        list_columns=arguments.list_column,
        locale=arguments.locale,
        **{f"{field}_column": getattr(arguments, f"{field}_column") for field in _COLUMNS},
    )
    with _batch(collection) as batch:
        declaring = Declaring(collection.snapshot(), arguments.field)
        declaring.begin(batch)
        update = Update(
            arguments.sources,
            collection.path,
            batch.manifest,
            replace(options, fields=declaring.fields),
            exclude=arguments.exclude,
            follow_links=arguments.follow_links,
            forget=arguments.forget,
            skip_bad=arguments.skip_bad,
            present=set(collection.snapshot().ids()),
        )
        # One large table shows no progress by files, so it is counted in documents.
        by_file = len(update.files) > 10
        total, unit = (len(update.files), " files") if by_file else (None, " documents")
        with terminal.progress("Reading", total, unit) as advance:
            for document in update.documents(lambda _: advance(by_file)):
                batch.add(document)
                declaring.note(document)
                advance(not by_file)
        outcome = update.outcome()
        if not update.files and not batch.manifest:
            why = " ".join(_left_out(outcome)) or f"The formats are: {', '.join(FORMATS)}."
            raise SourceError(f"There is nothing to read in {', '.join(arguments.sources)}. {why}")
        for id in outcome.deleted:
            batch.delete(id)
        for document in declaring.others(outcome, options, arguments.skip_bad):
            batch.add(document)
        batch.manifest = outcome.manifest
    return outcome


def _batch(collection: Collection) -> AbstractContextManager[Changes]:
    try:
        return collection.batch(timeout=0)
    except LockError:
        terminal.note(f"Waiting up to {_PATIENCE} s for another writer of this index to finish.")
        return collection.batch(_PATIENCE)


def _report(outcome: Outcome, total: int, arguments: Arguments) -> None:
    counts = {
        "added": outcome.added,
        "updated": outcome.updated,
        "removed": len(outcome.deleted),
        "unchanged": outcome.unchanged,
        "kept": outcome.kept,
    }
    if arguments.json:
        skipped = [{**bad.place._asdict(), "reason": bad.reason} for bad in outcome.skipped]
        left_out = {cause.name.lower(): paths for cause, paths in outcome.left_out.items()}
        files = {"skipped": skipped, "left_out": left_out, "files_read": outcome.files_read}
        terminal.say_json({**counts, **files, "documents": total})
        return
    for bad in outcome.skipped[:_SKIPS_SHOWN]:
        terminal.note(f"Skipped {bad}")
    if len(outcome.skipped) > _SKIPS_SHOWN:
        terminal.note(f"Skipped {len(outcome.skipped) - _SKIPS_SHOWN:,} more; --json lists all.")
    kept = counts.pop("kept")
    parts = [f"{count:,} {name}" for name, count in counts.items()]
    if outcome.skipped:
        parts.append(f"{len(outcome.skipped):,} skipped")
    terminal.say(f"{', '.join(parts)}. {arguments.index} has {counted(total, 'document')}.")
    if kept:
        terminal.say(f"Kept {counted(kept, 'old document')} that a skipped record may stand for.")
    for line in _left_out(outcome):
        terminal.say(line)


def _left_out(outcome: Outcome) -> list[str]:
    return [
        f"Left out {len(paths):,} {cause}: {', '.join(paths[:3])}{', …' if paths[3:] else '.'}"
        for cause, paths in outcome.left_out.items()
    ]
