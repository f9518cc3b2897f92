"""Writers get the lock in the order in which they asked for it."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from whoosh import index
from whoosh.filedb.filestore import FileStorage, RamStorage

from tests.indexes import schema
from whoosh_tfidf import bulk_writer
from whoosh_tfidf.segments import locking

WAIT = """
import sys
from whoosh import index
from whoosh_tfidf import bulk_writer
bulk_writer(index.open_dir(sys.argv[1]))
"""


def waiting(ix):
    return {name.rpartition(".")[0] for name in ix.storage.list() if "waiting" in name}


def until_waiting(ix, count):
    for _ in range(30_000):
        if len(waiting(ix)) == count:
            return
        time.sleep(0.001)
    raise AssertionError(f"There were never {count} waiting.")


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_writer_that_comes_again_goes_behind_those_that_wait(tmp_path, monkeypatch, on_disk):
    monkeypatch.setattr(locking, "_TICKET_LIFE", 60)  # However slow the machine is.
    ix = (FileStorage(str(tmp_path)) if on_disk else RamStorage()).create_index(schema())
    order = []

    def write(name):
        with bulk_writer(ix):
            order.append(name)

    with ThreadPoolExecutor(3) as pool:
        with bulk_writer(ix):
            for count, name in enumerate("abc", 1):
                pool.submit(write, name)
                until_waiting(ix, count)
        write("again")
    assert (order, waiting(ix)) == (["a", "b", "c", "again"], set())


def test_a_waiter_that_gives_up_or_is_killed_leaves_the_queue(tmp_path, monkeypatch):
    ix = index.create_in(tmp_path, schema())
    with bulk_writer(ix):
        with pytest.raises(index.LockError):
            bulk_writer(ix, timeout=0.01)
        assert not waiting(ix)
        with subprocess.Popen([sys.executable, "-c", WAIT, tmp_path]) as other:
            try:
                until_waiting(ix, 1)
            finally:
                other.kill()
    bulk_writer(ix, timeout=0).cancel()
    monkeypatch.setattr(locking, "_TICKET_LIFE", 0.05)
    bulk_writer(ix).cancel()
    assert not waiting(ix)
