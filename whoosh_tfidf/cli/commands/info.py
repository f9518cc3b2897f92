"""Describe an index, and check it for damage."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from whoosh_tfidf.backends.folder.marker import is_collection
from whoosh_tfidf.backends.folder.schema import CATEGORY
from whoosh_tfidf.cli import terminal
from whoosh_tfidf.cli.arguments import Arguments, Parser
from whoosh_tfidf.cli.declaring import spelled
from whoosh_tfidf.cli.opening import open_index
from whoosh_tfidf.cli.terminal import counted
from whoosh_tfidf.kernels import is_compiled
from whoosh_tfidf.segments.checking import Finding, check_caches, check_files
from whoosh_tfidf.sources.listing import shown
from whoosh_tfidf.sources.manifest import load, records_sources

EXAMPLES = """
whoosh-tfidf info site.index
whoosh-tfidf info site.index --check
"""
_CATEGORIES_SHOWN = 12


def add_arguments(parser: Parser) -> None:
    parser.add_argument(
        "--check",
        action="store_true",
        help="verify the checksums, and rebuild any cache file that disagrees with the index",
    )
    parser.add_json()


def run(arguments: Arguments) -> None:
    with open_index(arguments) as index:
        # First, because gathering the facts would rebuild some caches unseen.
        labels = [CATEGORY] if is_collection(index.path) else []
        segments = check_files(index.index) if arguments.check else {}
        findings = check_caches(index.index, labels) if arguments.check else []
        facts = index.info() | {"compiled": is_compiled()}
        if is_collection(index.path):
            facts["fields"] = {name: spelled(kind) for name, kind in index.fields.items()}
            facts["sources"] = _sources(index.manifest(), index.path)
    if arguments.json:
        check = {"checksums": segments, "check": [asdict(finding) for finding in findings]}
        terminal.say_json(facts | check if arguments.check else facts)
    else:
        terminal.say_table([row for fact in facts.items() for row in _rows(*fact)], "<<")
        if arguments.check:
            _say_checksums(segments)
            _say_findings(findings)
    # Without its file, a search builds the arrays in memory.
    if any(
        finding.state in ("damaged", "different") and not finding.rebuilt for finding in findings
    ):
        raise OSError("Some caches could not be rebuilt. Make the folder writable, or delete them.")


def _sources(manifest: Any, index: Path) -> list[dict[str, Any]]:
    recorded = load(manifest, index.resolve(), ()) if records_sources(manifest) else {}
    return [
        {
            "path": shown(path),
            "documents": sum(
                len(file["ids"]) + len(file["kept"]) for file in entry["files"].values()
            ),
            "options": entry["options"],
            "exclude": [pattern for pattern in entry["exclude"] if pattern],
        }
        for path, entry in recorded.items()
    ]


def _rows(name: str, value: Any) -> list[tuple[str, str]]:
    if name == "sources":
        return [("" if number else name, _source(entry)) for number, entry in enumerate(value)]
    if name == "bytes":
        return [("size", f"{value / 1e6:,.1f} MB" if value >= 1e6 else f"{value / 1e3:,.0f} kB")]
    if isinstance(value, dict):
        value = [f"{key} ({_plain(item)})" for key, item in value.items()]
    if name == "categories" and len(value) > _CATEGORIES_SHOWN:
        value[_CATEGORIES_SHOWN:] = [f"{len(value) - _CATEGORIES_SHOWN:,} more"]
    return [(name.replace("_", " "), _plain(value))]


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value) or "none"
    return f"{value:,}" if isinstance(value, int) else str(value or "none")


def _source(entry: dict[str, Any]) -> str:
    settings = [
        f" --{name.removesuffix('s').replace('_', '-')} {value!r}"
        for name, values in (entry["options"] | {"exclude": entry["exclude"]}).items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return f"{entry['path']} ({counted(entry['documents'], 'document')}){''.join(settings)}"


def _say_checksums(segments: dict[str, bool]) -> None:
    verified = sum(segments.values())
    terminal.say()
    terminal.say(f"Verified the checksums of {counted(verified, 'segment')}.")
    if unverified := len(segments) - verified:
        terminal.say(f"Read {counted(unverified, 'segment')} with no checksum.")


def _say_findings(findings: list[Finding]) -> None:
    faults = [finding for finding in findings if finding.state != "sound"]
    for fault in faults:
        ending = "rebuilt" if fault.rebuilt else "could not be rebuilt"
        terminal.say(f"{fault.file} ({fault.content}): {fault.state}, {ending}")
    rebuilt = sum(fault.rebuilt for fault in faults)
    checked = f"Checked {counted(len(findings), 'cache file')} against the index"
    counts = f"{len(findings) - len(faults):,} sound, {rebuilt:,} rebuilt"
    terminal.say(f"{checked}: {counts if faults else 'all sound'}.")
