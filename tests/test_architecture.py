import ast
import subprocess
import sys
from pathlib import Path

import whoosh_tfidf

PACKAGE = Path(whoosh_tfidf.__file__).parent
# A module may import from its own line and those below.
LAYERS = [
    "__init__ __main__",
    "cli",
    "server integrations evaluation",
    "sources",
    "collection backends",
    "mining",
    "writing",
    "searcher",
    "stages",
    "weighting",
    "index",
    "segments",
    "analysis",
    "kernels",
    "arrays checks errors explanation",
]

RANK = """
import sys
before = set(sys.modules)
from whoosh import fields
from whoosh.filedb.filestore import FileStorage
from whoosh_tfidf import MarkovReranker, TfIdfIg, open_searcher, weight_table

ix = FileStorage(sys.argv[1]).create_index(fields.Schema(body=fields.TEXT, label=fields.ID))
with ix.writer() as writer:
    writer.add_document(body="one two", label="x")
assert open_searcher(ix, TfIdfIg("label"), MarkovReranker()).rank("one two", "body")
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""


def test_imports_point_down():
    depth = {name: number for number, line in enumerate(LAYERS) for name in line.split()}
    for path in PACKAGE.rglob("*.py"):
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("whoosh_tfidf."):
                assert depth[node.module.split(".")[1]] >= depth[own], (path, node.module)


def test_ranking_imports_only_whoosh_and_numpy(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", RANK, tmp_path], capture_output=True, text=True, check=True
    )
    assert {name for name in run.stdout.split() if name[0] != "_"} == {
        "whoosh",
        "numpy",
        "lazy_loader",
        "whoosh_tfidf",
    }


def test_every_public_name_loads():
    assert all(
        getattr(whoosh_tfidf, name).__name__ == name
        for name in whoosh_tfidf.__all__
        if name != "Scores"
    )
