"""Each form of the kernels is the one that was asked for."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

import whoosh_tfidf.kernels

REPORT = """
import importlib.util, kernels
print(importlib.util.find_spec("kernels.loop").origin, kernels.is_compiled())
"""
FAST, CHECKED = f"loop{EXTENSION_SUFFIXES[0]}", f"loop.checked{EXTENSION_SUFFIXES[0]}"


@pytest.mark.parametrize(
    ("form", "built", "report", "warnings"),
    [
        ("", [FAST, CHECKED], f"{FAST} True", 0),
        ("source", [FAST, CHECKED], "loop.py False", 0),
        ("checked", [FAST, CHECKED], f"{CHECKED} True", 0),
        ("", [CHECKED], "loop.py False", 1),
        ("", [FAST, "other.py"], f"{FAST} False", 1),
    ],
)
def test_the_variable_chooses_the_form_and_a_missing_build_is_logged_once(
    form, built, report, warnings, tmp_path
):
    folder = tmp_path / "kernels"
    folder.mkdir()
    shutil.copy(whoosh_tfidf.kernels.__file__, folder)
    for name in ["loop.py", *built]:
        (folder / name).touch()
    variables = os.environ | {"WHOOSH_TFIDF_KERNELS": form}
    done = subprocess.run(
        [sys.executable, "-c", REPORT], cwd=tmp_path, env=variables, capture_output=True, text=True
    )
    assert Path(done.stdout.strip()).name == report
    assert done.stderr.count("not compiled") == warnings
