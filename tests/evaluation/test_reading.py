import gzip

import pytest

from whoosh_tfidf.evaluation import read_qrels, read_queries

QUERIES = {"51": "red wine: a guide", "52": "café & bar"}
QRELS = {"51": {"a": 2, "b": 0}, "52": {"a": 1}}


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "input"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize(
    "content",
    [
        '{"_id": "51", "text": "red wine: a guide", "metadata": {}}\n'
        '{"_id": 52, "text": "café & bar"}',
        '[{"qid": 51, "query": "red wine: a guide"}, {"qid": 52, "query": "café & bar"}]',
        "51\tred wine: a guide\n\n52\tcafé & bar\n",
        "51\tred wine: a guide\r\n52\tcafé & bar\r\n".encode("utf-16"),
        "51 red wine: a guide\n52 café & bar\n",
        '"51";"red wine: a guide"\n52;café & bar;\n',
        "51,red wine: a guide\n52,café & bar\n",
        "51:red wine: a guide\n52:café & bar\n",
        "My queries\nQuery ID;Query\n51;red wine: a guide\n52;café & bar\n".encode("cp1252"),
        "<top>\n<num> Number: 051\n<title> Topic: red wine:\n a guide\n<desc> More\n</top>\n"
        "<top><num>52</num><title>café & bar</title></top>",
        '<topics><topic number="51"><query>red wine: a guide</query></topic>'
        '<topic number="52"><query>café &amp; bar</query></topic></topics>',
    ],
)
def test_every_form_of_queries_reads_alike(file, content):
    assert read_queries(file(content)) == QUERIES


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\n51\ta\t2\n51\tb\t0\n52\ta\t1\n",
        "Relevance;Doc ID;Query ID\n2,0;a;51\n0;b;51\n1.0;a;52\n",
        "51 0 a 2\n51  0  b  0\n52 Q0 a 1\n52 Q0 a 1\n",
        "51\t0\ta\t2\n51\t0\tb\t0\n52\t0\ta\t1",
        '"51"\t"a"\t"2"\n51\tb\t0\t\n52\ta\t1',
        "51 0 a\t2\n51 0 b\t0\n52 0 a\t1",
        "51,a,2E+00\n51,b,0E+00\n52,a,1.00E+00",
        "51,a,2\n51,b,0\n52,a,1",
        gzip.compress(b"51 0 a 2\n51 0 b 0\n52 0 a 1\n", mtime=0),
        "\n".join(
            f'{{"query-id": {query}, "corpus-id": "{id}", "score": {grade}}}'
            for query, grades in QRELS.items()
            for id, grade in grades.items()
        ),
    ],
)
def test_every_form_of_judgments_reads_alike(file, content):
    assert read_qrels(file(content)) == QRELS


def test_stray_quotes_join_no_queries(file):
    assert read_queries(file('1\t"red\n2\twine\n3\t12"\n')) == {
        "1": '"red',
        "2": "wine",
        "3": '12"',
    }


def test_a_quoted_query_may_hold_a_tab(file):
    assert read_queries(file('1\t"red\twine"\n2\ttea\n')) == {"1": "red\twine", "2": "tea"}


def test_an_id_may_hold_spaces_and_commas(file):
    assert read_qrels(file("1\tdocs/my page.md\t1\n")) == {"1": {"docs/my page.md": 1}}
    assert read_qrels(file("1 0 a,b,c.md 1\n")) == {"1": {"a,b,c.md": 1}}


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_queries, "", "no queries"),
        (read_queries, "1\ta\n1\tb\n", "input:2: .*line 1"),
        (read_queries, "1\ta\n2\t\n", "input:2: .*a text"),
        (read_queries, '{"text": "a"}\n', "input:1: .*column named one of: id"),
        (read_queries, '{"id": 1, "text": "a"}\n{"id": 2\n', "input:2: .*JSON"),
        (read_queries, "<top><num>1</top>", "<title>"),
        (read_qrels, "\n", "no judgments"),
        (read_qrels, "1 0 a 1\n1 0 my page 1\n", "input:2: .*%20"),
        (read_qrels, "1 0 a 1\n1 0 a 2\n", "input:2: .*another grade"),
        (read_qrels, "1 0 a 0.5\n", "input:1: .*'0.5'"),
        (read_qrels, "1 0 a 999999999\n", "up to 1000"),
        (read_qrels, "1 Q0 a 1 9.5 bm25\n", "input:1: "),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(file, read, content, message):
    with pytest.raises(ValueError, match=message):
        read(file(content))
