"""An installed copy works outside the checkout."""

import json
import os
import socket
import subprocess
import time
import urllib.request
import venv
from pathlib import Path

import pytest

from whoosh_tfidf import Collection, cli

ROOT = Path(__file__).parent.parent
# Older versions of pip want a host in a url with extras.
GIT_URL = ROOT.as_uri().replace("file://", "git+file://localhost")

pytestmark = pytest.mark.installs


def first_answer(url):
    for _ in range(100):
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
                return response.read().decode()
        except OSError:
            time.sleep(0.1)
    raise AssertionError("The server never answered.")


class Environment:
    """A new virtual environment, whose programs run outside the checkout."""

    def __init__(self, folder):
        builder = venv.EnvBuilder(with_pip=True)
        builder.create(folder / "venv")
        self.folder = folder
        self.programs = Path(builder.ensure_directories(folder / "venv").bin_path)

    def run(self, program, *arguments, check=True, **variables):
        command, variables = [self.programs / program, *arguments], os.environ | variables
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def is_compiled(self):
        script = "from whoosh_tfidf.kernels import is_compiled; print(is_compiled())"
        return self.run("python", "-c", script).stdout.strip() == "True"


@pytest.fixture
def environment(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return Environment(tmp_path)


@pytest.mark.parametrize("zig", ["works", "fails", "is not offered"])
def test_without_a_compiler_it_installs_and_gives_the_same_results(zig, environment, tmp_path):
    run, variables = environment.run, {"CC": "no-such-compiler"}
    if zig == "fails":
        variables["ZIG_GLOBAL_CACHE_DIR"] = f"{os.devnull}/cache"
    if zig == "is not offered":
        run("pip", "download", "--dest", "offered", ROOT, "setuptools")
        variables |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path / "offered")}
    run("pip", "install", "--no-cache-dir", GIT_URL, **variables)
    assert environment.is_compiled() == (zig == "works")

    corpus, query = ROOT / "demo_index/corpus.jsonl", "convert int to string"
    run("whoosh-tfidf", "index", "there", corpus)
    searched = run("whoosh-tfidf", "search", "there", query, "--json")
    assert searched.stderr.count("not compiled") == (zig != "works")
    assert cli.run(["index", str(tmp_path / "here"), str(corpus)]) == 0
    with Collection.open(tmp_path / "here") as collection:
        expected = [(hit.id, hit.score) for hit in collection.search(query)]
    hits = json.loads(searched.stdout)["hits"]
    assert [(hit["id"], hit["score"]) for hit in hits] == expected != []


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_index_and_search_need_no_extra_and_serve_needs_its_own(source, environment, tmp_path):
    run, url = environment.run, GIT_URL
    if source != "git":
        run("pip", "install", "build")
        run("python", "-m", "build", f"--{source}", "--outdir", "dist", ROOT)
        url = next(tmp_path.glob("dist/*")).as_uri()
    run("pip", "install", url)
    assert environment.is_compiled()
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("# Häuser\n\nEin Haus am See.", "utf-8")
    (tmp_path / "docs/b.html").write_text("<title>Berge</title><p>Hoch oben.", "utf-8")
    (tmp_path / "faq.csv").write_text("title;text\nPreise;Alles ist teuer.\n", "utf-8")
    run("whoosh-tfidf", "index", "site.index", "docs", "faq.csv", "--language", "de")
    page = json.loads(run("whoosh-tfidf", "search", "site.index", "hauses", "--json").stdout)
    assert [hit["id"] for hit in page["hits"]] == ["docs/a.md"]
    assert "[server]" in run("whoosh-tfidf", "serve", "site.index", check=False).stderr

    run("pip", "install", f"whoosh-tfidf[server] @ {url}")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [environment.programs / "whoosh-tfidf", "serve", "site.index", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            assert "1 result for" in first_answer(f"http://127.0.0.1:{port}/?q=teuer")
        finally:
            server.terminate()
