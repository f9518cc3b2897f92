"""Readers in threads, processes and forks, during commits and merges."""

import math
import multiprocessing
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from whoosh import index, query, scoring
from whoosh.filedb.filestore import FileStorage

from tests.indexes import WORDS, index_of
from tests.strategies import any_of
from whoosh_tfidf import MarkovReranker, MaxTfIdf, bulk_writer, open_searcher, set_cache_size
from whoosh_tfidf.index.memory import Cache, Memo

COMMITS = 25


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.fixture
def small_caches():
    set_cache_size(0)
    set_cache_size(0.03)
    yield
    set_cache_size(160)


@pytest.mark.parametrize("model", [MaxTfIdf(), scoring.PL2()])
def test_threads_share_a_searcher_while_its_caches_churn(
    tmp_path, eager_switching, small_caches, model
):
    rng = random.Random(0)
    bodies = [" ".join(rng.choices(WORDS, k=rng.randint(1, 5))) for _ in range(400)]
    ix = index_of(bodies[:300], bodies[300:], deleted=[5], storage=FileStorage(str(tmp_path)))
    cases = [rng.sample(WORDS, 3) for _ in range(12)]
    with open_searcher(ix, model, MarkovReranker()) as searcher:

        def ask(words):
            near = query.SpanNear2([query.Term("body", word) for word in words[:2]])
            found = [(hit.score, hit["body"]) for hit in searcher.search(any_of(words) | near)]
            return searcher.rank(" ".join(words), "body"), found

        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(ask, cases))
        assert together == [ask(words) for words in cases]


def test_a_flood_of_terms_stays_within_the_limit_and_spares_what_took_a_pass(small_caches):
    memo, table = Memo(), Cache(lambda _: np.ones(300))
    norms = memo.of("norms", lambda: np.ones(500))
    for number in range(200):
        assert table[number].sum() == 300
        assert norms.nbytes + sum(term.nbytes for term in table.values()) < 0.03 * 2**20
    assert memo["norms"] is norms
    assert memo.of("large", lambda: np.ones(10_000)) is memo["large"]
    assert "norms" not in memo


def test_threads_that_miss_together_compute_once():
    memo, calls = Memo(), []

    def compute():
        calls.append(time.sleep(0.02))
        return "norms"

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: memo.of("key", compute), range(4))) == {"norms"}
    assert len(calls) == 1


def read_until_done(folder):
    """Commit n holds one "bb" and n pairs of "aa", so any mix of two commits shows."""
    ix, seen = index.open_dir(folder), 0
    for _ in range(100_000):
        with open_searcher(ix, MaxTfIdf()) as searcher:
            found, count = searcher.rank("aa", "body", None), searcher.doc_count()
            assert len(found) == count - 1 and len(found) % 2 == 0 and len(found) >= seen
            assert all(math.isclose(score, math.log(count / len(found))) for _, score in found)
            assert all(searcher.stored_fields(docnum)["body"] == "aa" for docnum, _ in found)
        if (seen := len(found)) == 2 * COMMITS:
            return
    raise AssertionError("The last commit never appeared.")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_readers_see_whole_commits_while_two_writers_take_turns(tmp_path):
    ix = index_of(["bb"], storage=FileStorage(str(tmp_path)))
    methods = [m for m in ("fork", "spawn") if m in multiprocessing.get_all_start_methods()]
    with ThreadPoolExecutor(2) as pool:
        threads = [pool.submit(read_until_done, tmp_path) for _ in range(2)]
        # Forked while those threads hold whatever they hold.
        processes = [
            multiprocessing.get_context(m).Process(
                target=read_until_done, args=[tmp_path], daemon=True
            )
            for m in methods
        ]
        for process in processes:
            process.start()
        for number in range(COMMITS):
            writer = bulk_writer(ix) if number % 2 else ix.writer()
            for key in {f"a{number // 2}", f"a{number}", f"b{number}"}:
                writer.update_document(key=key, body="aa")
            writer.commit(optimize=number % 6 == 0)
        for thread in threads:
            thread.result()
    for process in processes:
        process.join(60)
    assert [process.exitcode for process in processes] == [0] * len(processes)
