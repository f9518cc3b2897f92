"""What every benchmark shares: its arguments, the data files, a fair clock and tables."""

import argparse
import gc
import gzip
import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of benchmark data")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(__file__).parent / "work",
        help="where indexes are built and kept between runs",
    )
    return parser


def read_records(path: Path) -> list[dict[str, Any]]:
    """The records of a JSON Lines file, gzipped or not."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def race(
    runners: Mapping[str, Callable[[Any], object]],
    warm_up: Sequence[Any],
    timed: Sequence[Any],
    rounds: int = 5,
) -> dict[str, float]:
    """Mean seconds for each runner on one input. Each input is run once.

    The runners take turns on slices of the inputs, so that a noisy moment hits them all.
    """
    for run in runners.values():
        for item in warm_up:
            run(item)
    gc.collect()  # What setting up left behind is no runner's cost.
    spent = dict.fromkeys(runners, 0.0)
    for turn in range(rounds):
        for name, run in runners.items():
            items = timed[turn::rounds]
            start = time.perf_counter()
            for item in items:
                run(item)
            spent[name] += time.perf_counter() - start
    return {name: seconds / len(timed) for name, seconds in spent.items()}


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, ready for the docs."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
