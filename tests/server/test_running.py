"""The app behind a real socket."""

import gc
import select
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from tests.server.sites import serving
from whoosh_tfidf import Bm25, Collection, create_app
from whoosh_tfidf.index.statistics import IndexStatistics
from whoosh_tfidf.server import run, workload


def client_for(address):
    return httpx2.Client(base_url=address, trust_env=False, verify=False, timeout=20)


def status_for(app, host, server="http://127.0.0.1:8000"):
    headers = {"Host": host, "X-Forwarded-For": "127.0.0.1", "X-Forwarded-Host": "localhost"}
    return TestClient(app, server).get("healthz", headers=headers).status_code


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("127.0.0.1:8000", 200),
        ("LocalHost.:8000", 200),
        ("docs.localhost:8000", 200),
        ("[::1]:8000", 200),
        ("example.org", 200),  # As a reverse proxy passes it on.
        ("example.org:8443", 200),
        ("named.example:8000", 200),
        ("example.org:8000", 421),
        ("localhost.example.org:8000", 421),
        ("127.0.0.1.example.org:8000", 421),
    ],
)
def test_on_loopback_another_sites_name_is_refused(collection, host, status):
    assert status_for(create_app(collection, allowed_hosts=["Named.example"]), host) == status


def test_a_name_without_a_port_is_refused_on_port_80(collection):
    assert status_for(create_app(collection), "example.org", "http://127.0.0.1") == 421


def test_any_name_is_served_off_loopback_or_when_mounted(collection):
    app = create_app(collection)
    assert status_for(app, "example.org:8000", "http://testserver:8000") == 200
    site = Starlette(routes=[Mount("/search", app)])
    assert status_for(site, "example.org:8000", "http://127.0.0.1:8000/search/") == 200


def test_a_slow_query_holds_up_no_other(collection, monkeypatch):
    started, may_finish, search = threading.Event(), threading.Event(), Collection.search

    def stalling(self, text, *args, **options):
        if text == "slow":
            started.set()
            assert may_finish.wait(20)
        return search(self, text, *args, **options)

    monkeypatch.setattr(Collection, "search", stalling)
    with serving(create_app(collection)) as address, ThreadPoolExecutor() as pool:
        slow = pool.submit(client_for(address).get, "/api/search?q=slow")
        assert started.wait(20)
        assert client_for(address).get("/api/search?q=soup").json()["total"] == 25
        assert not slow.done()
        may_finish.set()
        assert slow.result().status_code == 200


@pytest.mark.parametrize(("waiting", "patience"), [(0, 60), (60, 0)], ids=["full", "too long"])
def test_searches_past_the_bound_are_shed_and_health_is_not(
    collection, monkeypatch, waiting, patience
):
    started, may_finish, search = threading.Semaphore(0), threading.Event(), Collection.search

    def stalling(self, text, *args, **options):
        started.release()
        assert may_finish.wait(20)
        return search(self, text, *args, **options)

    monkeypatch.setattr(workload, "WAITING", waiting)
    with TestClient(create_app(collection)) as client, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(Collection, "search", stalling)
        slow = [pool.submit(client.get, "/api/search?q=soup") for _ in range(workload.RUNNING)]
        assert all(started.acquire(timeout=20) for _ in slow)
        with monkeypatch.context() as impatient:
            impatient.setattr(workload, "PATIENCE", patience)
            for address in ("/api/search?q=soup", "/api/similar?q=soup", "/?q=soup"):
                shed = client.get(address)
                assert (shed.status_code, shed.headers["Retry-After"]) == (503, str(patience))
                assert "busy" in shed.text
        assert client.get("/healthz").status_code == 200
        may_finish.set()
        assert {answer.result().status_code for answer in slow} == {200}
        assert not started.acquire(blocking=False)  # No shed search ran after all.
        assert client.get("/api/search?q=soup").status_code == 200


def test_every_page_is_of_one_commit_while_commits_land(own_collection):
    def commit(version):
        own_collection.add(
            {"id": f"w{n}", "title": str(version), "text": "walrus", "category": str(version)}
            for n in range(5)
        )

    commit(0)
    with TestClient(create_app(own_collection.path)) as client, ThreadPoolExecutor(1) as pool:
        commits = [pool.submit(commit, version) for version in range(1, 15)]
        version = None
        while version != "14" and not (commits[-1].done() and commits[-1].exception()):
            page = client.get("/api/search?q=walrus").json()
            (version,) = {hit["title"] for hit in page["hits"]}
            assert (page["total"], page["facets"]) == (5, {version: 5})
    assert version == "14"


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="counts open files in /proc")
def test_old_commits_leave_no_files_mappings_or_arrays_behind(own_collection):
    def use(turns):
        for turn in turns:
            own_collection.add([{"id": "changing", "text": f"soup word{turn}"}])
            for address in ("/?why=soup-1&q=", "/api/complete?q=", "/api/similar?q="):
                assert client.get(f"{address}soup+wrod{turn}").status_code == 200
        own_collection.index.optimize()  # The same number of segments at each count.
        client.get("/api/search?q=soup")
        gc.collect()
        maps = Path("/proc/self/maps").read_text().count(str(own_collection.path))
        generations = sum(type(thing) is IndexStatistics for thing in gc.get_objects())
        return len(list(Path("/proc/self/fd").iterdir())), maps, generations

    with TestClient(create_app(own_collection.path)) as client:
        before, after = use(range(2)), use(range(2, 15))
    assert all(late <= early for early, late in zip(before, after, strict=True)), (before, after)


@contextmanager
def running(collection, folder, options="", **limits):
    """The port of `run` in a process of its own, with some of its limits lowered."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "serve.py").write_text(
        "import sys, whoosh_tfidf.server.running as running\n"
        "from whoosh_tfidf import Bm25\n"
        f"vars(running).update({limits})\n"
        f"if __name__ == '__main__': running.run(sys.argv[1], 'localhost', {port}, {options})"
    )
    with subprocess.Popen([sys.executable, folder / "serve.py", collection.path]) as server:
        try:
            for _ in range(600):
                with suppress(httpx2.TransportError), client_for(f"http://127.0.0.1:{port}") as up:
                    up.get("/healthz")
                    break
                assert server.poll() is None
                time.sleep(0.05)
            yield port
        finally:
            server.terminate()
    assert server.returncode == 0


def test_run_serves_with_workers(collection, tmp_path):
    with (
        running(collection, tmp_path, "workers=2, fields=['author'], ranking=Bm25()") as port,
        client_for(f"http://127.0.0.1:{port}") as client,
    ):
        (hit,) = client.get("/api/search?q=sort").json()["hits"]
        assert hit["fields"] == {"author": "editors"}
        assert hit["score"] == collection.search("sort", ranking=Bm25())[0].score
        assert client.get("/", headers={"Host": f"example.org:{port}"}).status_code == 421
        with socket.create_connection(("127.0.0.1", port)) as raw:  # Clients mend a bare %.
            raw.sendall(b"GET /api/search?q=100%zz HTTP/1.0\r\n\r\n")
            answer = raw.makefile("rb").read()
        assert b" 400 " in answer and b'"parameter":"q"' in answer
        with pytest.raises(OSError, match="Cannot serve"):
            run(collection.path, port=port)


def test_silent_connections_are_capped_and_timed_out(collection, tmp_path):
    with (
        running(collection, tmp_path, MAX_CONNECTIONS=2, MAX_SILENCE=1) as port,
        socket.create_connection(("127.0.0.1", port), timeout=20) as silent,
        socket.create_connection(("127.0.0.1", port), timeout=20) as unfinished,
        client_for(f"http://127.0.0.1:{port}") as client,
    ):
        unfinished.sendall(b"GET / HTTP/1.1\r\n")
        assert client.get("/healthz").status_code == 200
        # It got in only once one of the two had been closed.
        assert select.select([silent, unfinished], [], [], 0)[0]
        assert silent.recv(1) == unfinished.recv(1) == b""


def test_run_refuses_bad_settings_before_it_listens(collection, tmp_path):
    with pytest.raises(FileNotFoundError):
        run(tmp_path / "nothing")
    with pytest.raises(ValueError, match="port"):
        run(collection.path, port=70000)


def test_a_missing_extra_gives_the_install_command():
    script = "import sys; sys.modules['starlette'] = None; from whoosh_tfidf import create_app"
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[server]"' in failed.stderr
