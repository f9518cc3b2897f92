import itertools
import math
import sys

import ir_measures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whoosh_tfidf.evaluation import compare, paired_test, write_run

QUERIES = {"1": "one", "2": "two", "3": "unjudged"}
QRELS = {"1": {"a": 2, "my page": 1, "c": 0}, "2": {"c": 1}, "9": {"a": 1}}


def ranker(**hits):
    """Every score ties, so only the order says which is better."""
    return lambda text: [(id, 1.0) for id in hits.get(text, [])]


def test_measures_follow_the_order_of_the_hits_and_count_a_query_that_finds_nothing():
    rankers = {"base": ranker(one=["c", "a"]), "new": ranker(one=["a", "c", "my page"], two=["c"])}
    comparison = compare(rankers, QUERIES, QRELS)
    base, new = comparison.results
    ideal = 2 + 1 / math.log2(3)
    assert base.means == pytest.approx(
        {"nDCG@10": 2 / math.log2(3) / ideal / 2, "MAP": 1 / 8, "MRR": 1 / 4, "R@100": 1 / 4}
    )
    assert new.means == pytest.approx(
        {"nDCG@10": (2.5 / ideal + 1) / 2, "MAP": (5 / 6 + 1) / 2, "MRR": 1, "R@100": 1}
    )
    assert (base.wins, new.wins, new.losses, new.p_value) == (None, 2, 0, 0.5)
    assert (comparison.queries, comparison.unjudged, comparison.missing) == (
        ["1", "2"],
        ["3"],
        ["9"],
    )


def test_a_run_file_keeps_six_columns_and_its_order(tmp_path):
    ids = ["a", "my page", "z\n\u3000z", "a"]
    [result] = compare({"x": ranker(one=ids)}, QUERIES, QRELS).results
    write_run(tmp_path / "x.run", result.run, "my run")
    rows = [line.split() for line in (tmp_path / "x.run").read_text().splitlines()]
    assert [row[:4] + row[5:] for row in rows] == [
        ["1", "Q0", id, str(rank), "my%20run"]
        for rank, id in enumerate(["a", "my%20page", "z%0A%E3%80%80z"], 1)
    ]
    run = list(ir_measures.read_trec_run(str(tmp_path / "x.run")))
    assert ir_measures.calc_aggregate([ir_measures.RR], {"1": {"a": 1}}, run)[ir_measures.RR] == 1


@pytest.mark.parametrize(
    "measure", ["best", "P", "P@0", "nDCG@x", "ERR_IA@10", "P@1.5", "P(3)@5", "P(@5"]
)
def test_an_unknown_measure_is_refused(measure):
    with pytest.raises(ValueError, match="No measure"):
        compare({"x": ranker()}, QUERIES, QRELS, [measure])


@pytest.mark.parametrize(
    ("asked", "judged"), [("051", "51"), ("51", "051"), ("0", "00"), ("51.0", "51"), ("５１", "51")]
)
def test_a_number_meets_its_judgments_however_it_is_written(asked, judged):
    comparison = compare({"x": ranker(one=["a"])}, {asked: "one"}, {judged: {"a": 1}})
    assert comparison.results[0].per_query["MRR"] == {judged: 1}
    assert comparison.unjudged == comparison.missing == []


def test_two_queries_that_differ_by_a_zero_stay_apart():
    comparison = compare({"x": ranker(two=["a"])}, {"01": "one", "1": "two"}, {"1": {"a": 1}})
    assert (comparison.results[0].means["MRR"], comparison.unjudged) == (1, ["01"])


def test_each_measure_is_summed_up_as_ir_measures_does_it():
    measures = {
        "NumRet": ir_measures.NumRet,
        "NumRel": ir_measures.NumRel,
        "NumQ": ir_measures.NumQ,
        "NumRet(rel=2)": ir_measures.NumRet(rel=2),
        "AP(rel=2)@5": ir_measures.AP(rel=2) @ 5,
        "IPrec@0.5": ir_measures.IPrec @ 0.5,
        "nDCG(gains={0: 0, 1: 1, 2: 9})@3": ir_measures.nDCG(gains={0: 0, 1: 1, 2: 9}) @ 3,
    }
    qrels = {"1": {"a": 2, "b": 1}, "2": {"c": 1}}
    rankers = {"x": ranker(one=["b", "c", "a"], two=["c"])}
    [result] = compare(rankers, QUERIES, qrels, list(measures)).results
    expected = ir_measures.calc_aggregate(measures.values(), qrels, result.run)
    assert result.means == pytest.approx({name: expected[each] for name, each in measures.items()})
    assert result.means["NumRet"] == 4


def test_files_that_share_no_query_are_refused():
    with pytest.raises(ValueError, match=r"No query has judgments.*'q1'"):
        compare({"x": ranker()}, {"q1": "one"}, QRELS)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    with pytest.raises(ImportError, match=r"pip install .*\[eval\]"):
        compare({"x": ranker()}, QUERIES, QRELS)


@given(st.lists(st.integers(-5, 5), max_size=8))
def test_few_pairs_get_the_exact_p_value(tenths):
    sums = [
        abs(sum(sign * value for sign, value in zip(signs, tenths, strict=True)))
        for signs in itertools.product((1, -1), repeat=len(tenths))
    ]
    expected = sum(total >= abs(sum(tenths)) for total in sums) / len(sums)
    assert paired_test(np.array(tenths) / 10, np.zeros(len(tenths))) == expected


def test_many_pairs_agree_with_the_binomial_distribution():
    expected = 2 * sum(math.comb(200, wins) for wins in range(112, 201)) / 2**200
    assert paired_test([1] * 112 + [-1] * 88, [0] * 200) == pytest.approx(expected, abs=0.01)
    assert 0 < paired_test([1] * 200, [0] * 200) < 1e-4
