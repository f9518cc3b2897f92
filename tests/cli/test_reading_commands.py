import math
import socket
from pathlib import Path

import pytest
from whoosh import fields, index

from tests.sources.files import write
from whoosh_tfidf import Collection, server
from whoosh_tfidf.cli import COMMANDS

PARSE, FORMAT = "docs/code/parse.md", "docs/code/format.md"
BREAD, PIZZA = "docs/food/bread.md", "docs/food/pizza.md"


@pytest.fixture
def stock(cli):
    Path("stock").mkdir()
    schema = fields.Schema(
        path=fields.ID(stored=True),
        title=fields.TEXT(stored=True),
        body=fields.TEXT(stored=True),
        category=fields.ID(stored=True),
        note=fields.STORED,
    )
    with index.create_in("stock", schema).writer() as writer:
        writer.add_document(path="/a b", title="Wine", body="red red grapes", category="drink")
        writer.add_document(path="/c", title="Paint", body="red wine stain", note=b"\xff")
        writer.add_document(path="/d", title="Water", body="clear")
    return "stock"


def test_search_prints_what_the_collection_finds(cli, site):
    with Collection.open(site) as collection:
        expected = collection.search("dough int", 1, 1, "food", "max+markov").as_dict()
    options = "-n", 1, "--offset", 1, "--category", "food", "--ranking", "max+markov"
    assert cli.json("search", site, "dough", *options, "int") == expected
    shown = cli.out("search", site, "string", "to", "int", "-n1")
    assert shown.startswith(f"1. Parsing\n   {PARSE}  [code]  score ")
    assert "1-1 of 2 results. More: --offset 1" in shown
    assert cli.out("search", site, "libary") == "No results.\nDid you mean: library\n"


def test_an_excluded_word_is_not_taken_for_an_option(cli, site):
    assert cli.ids("search", site, "dough", "-hot") == [PIZZA]
    assert cli.ids("search", site, "-cheese dough") == [BREAD]
    assert "1 result." in cli.out("search", site, "--", "--cheese")


@pytest.mark.parametrize(("name", "query"), [("site", "string to int"), ("stock", "red wine")])
def test_explain_adds_up_to_each_hits_score(cli, site, stock, name, query):
    hits = cli.json("search", name, query)["hits"]
    for hit in hits:
        assert cli.json("explain", name, query, hit["id"])["value"] == pytest.approx(hit["score"])
    assert cli.out("explain", name, query).startswith(f"{hits[0]['id']}\n")
    assert "'nope'" in cli.error("explain", name, query, "nope")


def test_a_stock_index_is_searched_in_its_text_fields_and_left_as_it_was(cli, stock):
    before = {path: path.read_bytes() for path in Path(stock).iterdir()}
    assert sorted(cli.ids("search", stock, "wine water?")) == ["/a b", "/c", "/d"]
    assert cli.ids("search", stock, "wine", "--field", "title") == ["/a b"]
    assert cli.ids("search", stock, "red AND NOT grapes", "--id-field", "title") == ["Paint"]
    assert cli.ids("search", stock, "red", "--category", "drink") == ["/a b"]
    assert cli.ids("search", stock, "red", "--category", "none") == []
    [hit] = cli.json("search", stock, "stain")["hits"]
    assert hit["snippet_html"] == "red wine <mark>stain</mark>"
    assert cli.json("info", stock, "--check")["searched"] == ["body", "title"]
    assert all(path.read_bytes() == content for path, content in before.items())
    assert all(path in before or path.suffix == ".tfidf" for path in Path(stock).iterdir())


def test_similar_keywords_and_classify_take_an_id_a_text_or_a_file(cli, site):
    write("note.txt", "Dough with cheese")
    assert cli.ids("similar", site, BREAD, "-n", 1) == [PIZZA]
    for subject in (["--text", "Dough with cheese"], ["--file", "note.txt"]):
        assert cli.ids("similar", site, *subject)[0] == PIZZA
        assert cli.out("keywords", site, *subject).split()[::2] == ["cheese", "dough"]
    assert sorted(cli.json("keywords", site)["categories"]) == ["code", "food"]
    assert cli.json("classify", site, "bake", "dough", "--method", "markov")["category"] == "food"
    write("new.csv", "id,text\n1,convert a string\n2,bake the dough\n")
    rows = [line.split()[:2] for line in cli.out("classify", site, "--file", "new.csv").split("\n")]
    assert rows[1:3] == [["1", "code"], ["2", "food"]]


def test_similarity_shows_both_parts(cli, site):
    reversed_words = cli.json("similarity", site, "string to int", "int to string")
    assert reversed_words["cosine"] == pytest.approx(1)
    assert reversed_words["order"] < 1
    assert cli.out("similarity", site, "--files", BREAD, BREAD).count("1.0000") == 3


def test_evaluate_sets_rankings_side_by_side_and_writes_runs(cli, stock):
    write("queries.tsv", "q 1\tred\nq2\tunjudged\n")
    write("qrels.txt", "q%201 0 /c 1\nq%201 0 /gone 1\n")
    arguments = "evaluate", stock, "queries.tsv", "qrels.txt", "--ranking", "bm25,length"
    report = cli.json(*arguments, "--runs", "runs")
    ideal = 1 + 1 / math.log2(3)
    assert [result["means"] for result in report["results"]] == 2 * [
        pytest.approx({"nDCG@10": (ideal - 1) / ideal, "MAP": 0.25, "MRR": 0.5, "R@100": 0.5})
    ]
    assert (report["absent"], report["unjudged"]) == (["/gone"], ["q2"])
    assert Path("runs/length.run").read_text().split()[:4] == ["q%201", "Q0", "/a%20b", "1"]
    assert cli.out(*arguments).split("\n")[2].split()[5:8] == ["0", "0", "1.000"]


def test_evaluate_refuses_judgments_of_other_documents(cli, site):
    arguments = "evaluate", site, write("q.tsv", "1\tcheese\n"), write("r", f"1 0 {PIZZA} 1\n")
    results = cli.json(*arguments, "--ranking", "default", "--ranking", "max+expand")["results"]
    assert [result["means"]["MRR"] for result in results] == [1, 1]
    write("r", "1 0 pizza.md 1\n")
    assert "No relevant document is in the index" in cli.error(*arguments)


def test_check_rebuilds_what_it_reports(cli, site):
    assert "all sound" in cli.out("info", site, "--check")
    cut, *lost = Path(site).glob("*.tfidf")
    for path in (cut, *lost):
        path.unlink()
    cut.write_bytes(b"WTF")
    report = cli.out("info", site, "--check")
    assert report.count("missing, rebuilt") == len(lost)
    assert "damaged, rebuilt" in report
    assert "all sound" in cli.out("info", site, "--check")


def test_serve_passes_its_options_on_and_listens_on_loopback(cli, site, monkeypatch):
    calls = []
    monkeypatch.setattr(server, "run", lambda path, **options: calls.append((path, options)))
    cli.out("serve", site, "--port", 9000, "--field", "author", "--base-url", "/docs/")
    [(path, options)] = calls
    assert (path, options["host"], options["port"]) == (site, "127.0.0.1", 9000)
    assert (options["fields"], options["cors_origins"]) == (["author"], [])
    assert options["base_url"] == "/docs/"


def test_serve_names_a_port_that_is_taken(cli, site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot serve on 127.0.0.1:{port}" in cli.error("serve", site, "--port", port)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("serach site x", 2, "The commands are: index, search"),
        ("search", 2, "INDEX"),
        ("search stock --sort body", 1, "not a stock index"),
        ("search stock x --where body=x", 1, "not a stock index"),
        ("search site x --limit 0", 2, "from 1 up"),
        ("search site x --jsno", 2, "--jsno"),
        ("search site x --field text", 2, "title:word"),
        ("similar site", 2, "one of ID"),
        ("index site", 2, "SOURCE"),
        ("search docs x", 1, "no index in docs"),
        ("search site x --ranking best", 1, "bm25"),
        ("search stock x --field text", 1, "Its fields are: body"),
        ("search stock x --field note", 1, "not indexed"),
        ("search stock x --expand", 1, "Expanding"),
        ("keywords stock", 1, "stock Whoosh index"),
        ("evaluate site gone.tsv gone.txt", 1, "gone.tsv: "),
    ],
)
def test_a_mistake_gets_its_cure_and_an_exit_status(cli, site, stock, arguments, status, message):
    assert message in cli.error(*arguments.split(), status=status)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(cli, name):
    assert f"\n  {name} " in cli.out("--help")
    assert f"examples:\n  whoosh-tfidf {name} " in cli.out(name, "--help")
