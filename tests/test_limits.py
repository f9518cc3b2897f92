"""Goes just past each stated limit, in one process whose memory and time are capped."""

import gzip
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from functools import reduce
from pathlib import Path

import pytest
from whoosh import fields, index, query

from whoosh_tfidf import Collection, bulk_writer, create_app, open_searcher
from whoosh_tfidf.sources import read

resource = pytest.importorskip("resource")

ADDRESS_SPACE, SECONDS = 3 * 2**30, 300

# For each attempt, the error or status that it must get, and the limit that this must name.
REFUSALS = {
    "rank": "LimitError 1,000,000",
    "clauses": "LimitError 100,000",
    "nesting": "LimitError 100",
    "expansion": "LimitError 500,000",
    "indexed field": "LimitError 16,000,000",
    "stored fields": "LimitError 134,217,728",
    "query characters": "LimitError 20,000",
    "query words": "LimitError 2,000",
    "operators": "LimitError 128",
    "prefixes": "LimitError 16",
    "query cost": "LimitError 1,002,000",
    "explain": "LimitError 20,000",
    "complete": "LimitError 20,000",
    "title and text": "LimitError 16,000,000",
    "other fields": "LimitError 134,217,728",
    "id": "LimitError 4,096",
    "category": "LimitError 4,096",
    "similar": "LimitError 5,000,000",
    "similarity": "LimitError 5,000,000",
    "keywords": "LimitError 5,000,000",
    "classify": "LimitError 5,000,000",
    "page": "BadRecord 32,000,000",
    "line": "BadRecord 32,000,000",
    "row": "BadRecord 32,000,000",
    "JSON file": "BadRecord 512,000,000",
    "gzip": "BadRecord 200",
    "front matter": "BadRecord 100,000",
    "aliases": "BadRecord aliases",
    "front matter nesting": "BadRecord 100",
    "JSON nesting": "BadRecord 100",
    "HTML nesting": "BadRecord 5,000",
    "HTTP q": "400 1,000",
    "HTTP limit": "400 100",
    "HTTP offset": "400 10000",
    "HTTP category": "400 4,096",
    "HTTP id": "400 4,096",
    "HTTP prefixes": "400 16",
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    # Each thread of a BLAS library and each arena of malloc reserves address space.
    settings = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "tests.test_limits", tmp_path_factory.mktemp("limits")],
        cwd=Path(__file__).parent.parent,
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        timeout=SECONDS,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", REFUSALS)
def test_input_just_past_a_limit_is_refused_with_the_limit_named(outcomes, name):
    kind, limit = REFUSALS[name].split()
    assert re.match(rf"{kind}: .* {limit}(?!,?\d)", outcomes[name])


def test_refusals_leave_the_collection_as_it_was(outcomes):
    assert outcomes["afterwards"] == "(1, 1)"


def words_index():
    Path("words").mkdir()
    ix = index.create_in("words", fields.Schema(text=fields.KEYWORD, kept=fields.STORED))
    with bulk_writer(ix) as writer:
        writer.add_document(text=" ".join(f"w{number}" for number in range(500_001)))
    return ix


def write(ix, **document):
    with bulk_writer(ix) as writer:
        writer.add_document(**document)


def read_file(name, content):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    try:
        list(read([name]))
    finally:
        path.unlink()


def read_sparse_file(name, size):
    with Path(name).open("wb") as file:
        file.write(b'[{"text": "' + b"x" * 2**20)
        file.truncate(size)
    try:
        list(read([name]))
    finally:
        Path(name).unlink()


def nested(depth):
    return "[" * depth + "]" * depth


def aliases():
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["k0: &k0 x", *lines])


def attempts():
    from starlette.testclient import TestClient

    ix, site = words_index(), Collection.create("site")
    site.add([{"id": "a", "text": "x y " * 1_000, "category": "c"}])
    searcher, word = open_searcher(ix), query.Term("text", "w1")
    client = TestClient(create_app(site))
    costly = '"' + "x y " * 501 + 'x"'

    def add(**document):
        site.add([{"id": "b", "text": ""} | document])

    def get(endpoint, **parameters):
        response = client.get(f"/api/{endpoint}", params={"q": "x"} | parameters)
        return f"{response.status_code}: {response.json().get('error')}"

    return {
        "rank": lambda: searcher.rank("x" * 1_000_001, "text"),
        "clauses": lambda: searcher.search(query.Or([word] * 100_001)),
        "nesting": lambda: searcher.search(
            reduce(lambda q, _: query.And([q, word]), range(101), word)
        ),
        "expansion": lambda: searcher.search(query.Prefix("text", "w", constantscore=False)),
        "indexed field": lambda: write(ix, text="x" * 16_000_001),
        "stored fields": lambda: write(ix, kept=bytes(2**27 + 1)),
        "query characters": lambda: site.search("x" * 20_001),
        "query words": lambda: site.search("x " * 2_001),
        "operators": lambda: site.search("+x " * 129),
        "prefixes": lambda: site.search("x* " * 17),
        "query cost": lambda: site.search(costly),
        "explain": lambda: site.explain("x" * 20_001, "a"),
        "complete": lambda: site.complete("x" * 20_001),
        "title and text": lambda: add(title="x", text="x" * 15_999_999),
        "other fields": lambda: add(more=bytes(2**27 + 1)),
        "id": lambda: add(id="x" * 4_097),
        "category": lambda: add(category="x" * 4_097),
        "similar": lambda: site.similar("x" * 5_000_001),
        "similarity": lambda: site.similarity("x", "x" * 5_000_001),
        "keywords": lambda: site.keywords("x" * 5_000_001),
        "classify": lambda: site.classify("x" * 5_000_001),
        "page": lambda: read_file("a.txt", "x" * 32_000_001),
        "line": lambda: read_file("a.jsonl", "x" * 32_000_001),
        "row": lambda: read_file("a.csv", 'id,text\n1,"' + ("x" * 99_999 + "\n") * 320 + '"'),
        "JSON file": lambda: read_sparse_file("a.json", 512_000_001),
        "gzip": lambda: read_file("a.jsonl.gz", gzip.compress(b"x" * 32_000_001)),
        "front matter": lambda: read_file("a.md", f"---\na: {'x' * 99_998}\n---\nText"),
        "aliases": lambda: read_file("a.md", f"---\n{aliases()}\n---\nText"),
        "front matter nesting": lambda: read_file("a.md", f"---\na: {nested(101)}\n---\nText"),
        "JSON nesting": lambda: read_file("a.jsonl", f'{{"text": "x", "a": {nested(101)}}}'),
        "HTML nesting": lambda: read_file("a.html", "<br>" * 15_000 + "<div>" * 5_001),
        "HTTP q": lambda: get("search", q="x" * 1_001),
        "HTTP limit": lambda: get("search", limit=101),
        "HTTP offset": lambda: get("search", offset=10_001),
        "HTTP category": lambda: get("search", category="x" * 4_097),
        "HTTP id": lambda: get("explain", id="x" * 4_097),
        "HTTP prefixes": lambda: get("search", q="x* " * 17),
        "afterwards": lambda: (len(site), site.search("x").total),
    }


def outcome(attempt):
    try:
        return f"{attempt()!s:.200}"
    except Exception as error:
        return f"{type(error).__name__}: {error}"


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    with suppress(ValueError):  # macOS has no such cap, and a lower one may be set already.
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    print(json.dumps({name: outcome(attempt) for name, attempt in attempts().items()}))
