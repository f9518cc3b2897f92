from datetime import date
from pathlib import Path

import pytest

from tests.sources.files import write
from whoosh_tfidf import Collection

ITEMS = """ID;Name;Description;Price;Added;Sale;Tags;Category
1;Steel kettle;Boils water;1.234,50;31.12.2026;ja;steel, red;kitchen
2;Glass kettle;Boils tea;19,99;01.02.2026;nein;glass;kitchen
3;Toaster;Browns bread;1.000;20.07.1969;yes;steel;kitchen
4;Television;Shows water sports;;;no;;lounge
"""
FIELDS = ["name:text:3", "price:float", "added:date", "sale:bool", "tags:str"]


@pytest.fixture
def shop(cli):
    options = [f"--field={field}" for field in FIELDS]
    cli.out(
        "index", "shop", write("items.csv", ITEMS), *options, "--locale=de", "--list-column=tags"
    )
    return "shop"


def test_conditions_and_sorts_choose_and_order_with_no_query(cli, shop):
    for arguments, ids in {
        "": "1234",
        "--where price>=1000": "13",
        "--where price>19.99 --where price<1234,5": "3",
        "--where tags=red --where tags=glass": "12",
        "--where all:tags=red --where all:tags=steel": "1",
        "--where tags=steel --where tags!=red": "3",
        "--where added<1.1.1970": "3",
        "--where no:price": "4",
        "--where has:tags --where sale=no": "2",
        "--where category=lounge": "4",
        "--sort -price": "1324",
        "--sort sale --sort -name": "4231",
        "kettle --sort added": "21",
        "boils water --match all": "1",
        "name:water": "",
        "tea -glass --no-syntax": "2",
    }.items():
        assert "".join(cli.ids("search", shop, *arguments.split())) == ids, arguments


def test_facets_are_counted_without_their_own_condition(cli, shop):
    asked = "search", shop, "--where", "tags = glass", "--facet", "tags", "--facet", "price"
    out = cli.out(*asked)
    assert "tags: glass  price: 19.99\n" in out
    assert "By tags: steel 2, glass 1, red 1\nBy price, from 19.99 to 19.99: 19.99 (1)\n" in out
    assert cli.json(*asked)["field_facets"]["tags"]["values"][0] == {"value": "steel", "count": 2}


def test_the_other_commands_take_where(cli, shop):
    assert cli.ids("similar", shop, "1", "--where", "sale=no") == ["2", "4"]
    assert cli.json("explain", shop, "water", "--where", "sale=no")["id"] == "4"
    assert "toaster" not in cli.out("keywords", shop, "--where", "sale=no")
    assert cli.json("classify", shop, "boils", "--where", "sale=no")["category"] == "kitchen"


def test_serve_restricts_everyone_to_its_where(cli, shop, monkeypatch):
    given = {}
    monkeypatch.setattr("whoosh_tfidf.server.run", lambda _, **options: given.update(options))
    cli.out("serve", shop, "--where", "sale=yes")
    assert given["restrict"](None) == {"sale": [True]}


def test_a_later_run_keeps_the_fields_and_how_to_read_them(cli, shop):
    assert cli.json("index", shop, "items.csv")["unchanged"] == 4
    write("items.csv", ITEMS + "5;Mug;Holds tea;2.500;;;clay, red;kitchen\n")
    cli.out("index", shop, "items.csv")
    assert cli.ids("search", shop, "--where", "price=2500", "--where", "tags=red") == ["5"]
    assert [":".join(pair) for pair in cli.json("info", shop)["fields"].items()] == FIELDS


def test_a_new_field_reaches_every_document_in_one_commit(cli):
    write("a.csv", "id,text,on\na,x,31.12.2026\ngone,x,never\n")
    write("b.csv", "id,text,on\nb,x,1.1.2020\n")
    cli.out("index", "ix", "a.csv", "b.csv")
    with Collection.open("ix") as collection:
        collection.add([{"id": "c", "text": "x", "on": (date(2022, 1, 1),)}])
        generation = collection.info()["generation"]
        assert "'gone'" in cli.error("index", "ix", "b.csv", "--field", "on:date")
        assert (collection.fields, len(collection)) == ({}, 4)
        write("a.csv", "id,text,on\na,x,31.12.2026\n")
        cli.out("index", "ix", "a.csv", "--field", "on:date")
        assert collection.info()["generation"] == generation + 1
    assert cli.ids("search", "ix", "--sort", "on") == ["b", "c", "a"]


def test_a_new_field_takes_each_sources_values_as_it_reads_them(cli):
    write("us.csv", "id,name,text,added\na,Kettle,x,01.02.2026\nmine,Pan,x,\n")
    write("gone.csv", "id,text,added\ng,x,01.03.2026\n")
    write("pages/p.md", "---\nzip: 01234\ncountry: no\n---\nx")
    write("other.csv", "id,text\nb,x\n")
    cli.out("index", "ix", "us.csv", "gone.csv", "pages", "--locale", "en_US")
    Path("gone.csv").unlink()
    write("pages/late.md", "Not asked for.")
    with Collection.open("ix") as collection:
        collection.add([{"id": "mine", "text": "A program's own."}])
        fields = ["added:date", "name:text", "zip:str", "country:text"]
        cli.out("index", "ix", "other.csv", *(f"--field={field}" for field in fields))
        assert (collection.get("a")["added"], collection.get("g")["added"].month) == (
            date(2026, 1, 2),
            1,
        )
        page = collection.get("pages/p.md")
        assert (page["zip"], page["country"]) == ("01234", "no")
        assert collection.get("mine") == {"id": "mine", "text": "A program's own."}
        assert len(collection) == 5
    assert cli.ids("search", "ix", "name:kettle") == ["a"]


@pytest.mark.parametrize("named", ["prices.csv", "other.csv"])
def test_skip_bad_keeps_a_document_without_a_value_that_its_new_field_refuses(cli, named):
    write("prices.csv", "id,text,p\n1,x,5\n2,x,call us\n")
    write("other.csv", "id,text\n3,x\n")
    cli.out("index", "ix", "prices.csv", "other.csv")
    [skipped] = cli.json("index", "ix", named, "--field", "p:float", "--skip-bad")["skipped"]
    assert (skipped["line"], "'call us'" in skipped["reason"]) == (3, True)
    assert cli.ids("search", "ix", "--where", "no:p", "--sort", "id") == ["2", "3"]


def test_similar_reads_the_text_fields_of_a_document_outside_the_filter(cli):
    write("items.csv", "id,text,brand,t\n1,x,acme,a\n2,y,acme,b\n3,z,other,b\n")
    cli.out("index", "ix", "items.csv", "--field", "brand:text", "--field", "t:str")
    assert cli.ids("similar", "ix", "1", "--where", "t=b") == ["2"]


def test_a_mistake_gets_its_cure_and_changes_nothing(cli, shop):
    before = cli.json("info", shop)
    for arguments, message in {
        "index items.csv --field prize:float": "No document has a value for 'prize'",
        "index items.csv --field price:int": "is float, and cannot become int",
        "index items.csv --field title:int": "'title' is a string",
        "index items.csv --locale=": "items.csv:4: '1.000' in 'Price' could be 1.0 or 1000.0",
        "search --where prize=1": "Its fields are: added, category, id, name, price",
        "search --where price": "put quotes around it",
        "search --where tags=": "no:tags",
        "search --where price=cheap": "'cheap' for 'price' is not a number",
        "search --where added=1/2/2026": "could be 2026-01-02 or 2026-02-01",
        "search --where price>1 --where price>2": "disagree",
        "search --where tags=a --where tags=b --where tags!=c": "no other condition",
        "search --facet name": "no exact values",
    }.items():
        command, *rest = arguments.split()
        assert message in cli.error(command, shop, *rest)
    for field in "price", "price:money", "name:text:0":
        assert "NAME:TYPE" in cli.error("index", shop, "items.csv", "--field", field, status=2)
    assert cli.json("info", shop) == before


def test_synonyms_are_set_listed_and_cleared(cli, shop):
    cli.out("synonyms", shop, write("same.txt", "# Ours\r\ntv;television\r\n\r\npot; tea kettle;"))
    assert cli.ids("search", shop, "tv") == ["4"]
    for content in "a, b\nlonely", "a, b\na, c => d":
        assert "bad.txt:2: " in cli.error("synonyms", shop, write("bad.txt", content))
    assert "--clear" in cli.error("synonyms", shop, write("bad.txt", ""))
    assert cli.out("synonyms", shop) == "tv, television\npot, tea kettle\n"
    assert cli.json("synonyms", shop, "--clear") == {"synonyms": []}
    assert cli.ids("search", shop, "tv") == []
