import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import whoosh

import whoosh_tfidf

PACKAGE = Path(whoosh_tfidf.__file__).parent
# A module may import from its own line and those below.
LAYERS = [
    "__init__ __main__",
    "cli",
    "server integrations evaluation",
    "sources",
    "collection",
    "backends",
    "mining",
    "searcher",
    "engine",
    "stages",
    "weighting",
    "query",
    "writing",
    "index",
    "segments",
    "analysis",
    "kernels",
    "arrays checks errors explanation",
]

CYTHON = {"cython", "Cython", "cython_runtime"}  # What kernels load, compiled or not.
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


def module_name(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    return name.removesuffix(".__init__")


def syntax_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


SOURCES = {module_name(path): syntax_of(path) for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    """Wherever they stand: in a function and under TYPE_CHECKING too."""
    for node in ast.walk(SOURCES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in SOURCES else node.module


IMPORTS = {module: set(imports_of(module)) & SOURCES.keys() for module in SOURCES}


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def test_imports_point_down():
    depth = {name: number for number, line in enumerate(LAYERS) for name in line.split()}
    for module, imported in IMPORTS.items():
        for other in imported:
            assert depth[layer_of(other)] >= depth[layer_of(module)], (module, other)


def test_no_imports_make_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


def test_queries_know_no_arrays_and_kernels_nothing_above():
    for module in SOURCES:
        if layer_of(module) == "query":
            assert not {"numpy", "whoosh_tfidf.arrays", "whoosh"} & set(imports_of(module)), module
        if layer_of(module) == "kernels":
            assert {layer_of(other) for other in IMPORTS[module]} <= {"kernels"}, module


def test_whooshs_private_names_stay_in_segments_and_the_searcher():
    private = set()
    for path in Path(whoosh.__file__).parent.rglob("*.py"):
        private |= set(re.findall(r"(?:\.|def |class )(_[a-zA-Z]\w*)", path.read_text("utf-8")))
    private -= {"_replace", "_asdict"}  # Of named tuples.
    for module, syntax in SOURCES.items():
        if layer_of(module) in ("segments", "searcher"):
            continue
        foreign = private - {getattr(node, "name", None) for node in ast.walk(syntax)}
        for node in ast.walk(syntax):
            if isinstance(node, ast.Attribute) and node.attr in foreign:
                assert ast.unparse(node.value) in ("self", "cls"), (module, ast.unparse(node))
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "whoosh":
                assert not any(alias.name.startswith("_") for alias in node.names), module


def test_ranking_imports_only_whoosh_and_numpy(tmp_path):
    run = subprocess.run(
        [sys.executable, "-c", RANK, tmp_path], capture_output=True, text=True, check=True
    )
    assert {name for name in run.stdout.split() if name[0] != "_"} - CYTHON == {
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
