"""An installed copy works outside the checkout."""

import json
import socket
import subprocess
import time
import urllib.request
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.installs


def first_answer(url):
    for _ in range(100):
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
                return json.load(response)
        except OSError:
            time.sleep(0.1)
    raise AssertionError("The server never answered.")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_index_and_search_need_no_extra_and_serve_needs_its_own(source, tmp_path):
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(tmp_path / "venv")
    programs = Path(builder.ensure_directories(tmp_path / "venv").bin_path)

    def run(program, *arguments, check=True):
        command = [programs / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=check)

    # Older versions of pip want a host in a url with extras.
    url = ROOT.as_uri().replace("file://", "git+file://localhost")
    if source == "wheel":
        run("pip", "wheel", "--no-deps", ROOT)
        url = next(tmp_path.glob("*.whl")).as_uri()
    run("pip", "install", url)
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
    command = [programs / "whoosh-tfidf", "serve", "site.index", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path) as server:
        try:
            assert first_answer(f"http://127.0.0.1:{port}/api/search?q=teuer")["total"] == 1
        finally:
            server.terminate()
