"""Users' collections must stay readable.

format-N.zip is a collection as format N writes it. The latest was made by running this module:
`python -m tests.collection.test_stored_format`. format-1-own-names.zip has a document whose own
fields have names that later formats reserve. Never make one again to mend a test. A change of
format takes a new number and a new file beside these.
"""

import json
import shutil
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from tests.storage.folders import files, in_turn, left_by_kills
from whoosh_tfidf import Collection, Text

DOCUMENTS = [
    {
        "id": "see",
        "title": "Häuser am See",
        "text": "Die Häuser stehen am See.",
        "category": "orte",
    },
    {"id": "berg", "text": "Ein Haus am Berg.", "category": ["orte", "hoch"], "url": "/berg"},
    {"id": "lang", "text": "Wort " * 14_000 + "Zum Schluß.", "tag": date(2024, 2, 29)},
    {"id": "brot", "text": "Brot backen"},
]
FIELDS = {
    "name": Text(weight=5),
    "Größe": str,
    "preis": float,
    "zahl": int,
    "tag": date,
    "zeit": datetime,
    "neu": bool,
}
VALUES = {"Größe": "ß", "preis": -1.5, "zahl": 2**53 + 1, "neu": True, "tag": date(1969, 1, 1)}
VALUES["zeit"] = datetime(1969, 12, 31, 23, tzinfo=UTC)
KETTLE = {"id": "topf", "name": "Kessel"} | VALUES


def archive(number):
    return Path(__file__).with_name(f"format-{number}.zip")


def write_archive():
    with tempfile.TemporaryDirectory() as folder:
        with Collection.create(folder, "de", fields=FIELDS) as collection:
            collection.add([*DOCUMENTS[:3], KETTLE, {"id": "weg", "text": "Haus"}])
            with collection.batch() as batch:
                batch.add(DOCUMENTS[3])
                batch.delete("weg")
                batch.manifest = {"run": 1}
            collection.set_synonyms([["Kessel", "großer Topf"]])
        shutil.make_archive(str(archive(2).with_suffix("")), "zip", folder)


def unpacked(number, folder, with_caches=True):
    shutil.unpack_archive(archive(number), folder)
    for cache in [] if with_caches else folder.glob("*.tfidf"):
        cache.unlink()
    return folder


@pytest.mark.parametrize("with_caches", [True, False])
@pytest.mark.parametrize("number", [1, 2])
def test_a_stored_collection_can_be_read_and_changed(tmp_path, number, with_caches):
    unpacked(number, tmp_path, with_caches)
    with Collection.open(tmp_path) as collection:
        assert (collection.language, len(collection)) == ("de", 3 + number)
        assert [collection.get(document["id"]) for document in DOCUMENTS] == DOCUMENTS
        page = collection.search("haus")
        assert [hit.id for hit in page] == ["see", "berg"]
        assert page.facets == {"orte": 2, "hoch": 1}
        assert page[0].snippet.html == "Die <mark>Häuser</mark> stehen am See."
        assert collection.search("schluss")[0].snippet.html.endswith("Zum <mark>Schluß</mark>.")
        assert collection.search("hauzer").suggestion == "häuser"
        with collection.batch() as batch:
            assert batch.manifest == {"run": 1}
            batch.add({"id": "berg", "text": "Brot"})
        assert {hit.id for hit in collection.search("brot")} == {"berg", "brot"}
        assert collection.info()["format"] == 2


def test_format_2_keeps_its_fields_values_and_synonyms(tmp_path):
    with Collection.open(unpacked(2, tmp_path)) as collection:
        assert (collection.fields, collection.get("topf")) == (FIELDS, KETTLE)
        page = collection.search("großer Topf", where=VALUES, sort="name", facets=[*VALUES])
        assert [page.facet(name) for name in VALUES] == [{value: 1} for value in VALUES.values()]


def test_reading_format_1_writes_nothing_and_needs_no_right_to(tmp_path):
    before = files(unpacked(1, tmp_path))
    tmp_path.chmod(0o555)
    try:
        with Collection.open(tmp_path) as collection:
            view = collection.restricted({"category": "orte"})
            assert [hit.id for hit in view.search("", sort="id")] == ["berg", "see"]
            assert (collection.info()["format"], collection.manifest()) == (1, {"run": 1})
    finally:
        tmp_path.chmod(0o755)
    after = files(tmp_path)  # The superuser can write caches all the same.
    assert all(after.get(name) == before.get(name) for name in after if ".tfidf" not in name)


def test_a_killed_migration_leaves_a_whole_collection(tmp_path, monkeypatch):
    def state(folder):
        with Collection.open(folder) as collection:
            assert (list(collection), collection.manifest()) == (DOCUMENTS, {"run": 1})
            return json.loads((folder / "collection.json").read_text())["format"], collection.fields

    folder, fields = unpacked(1, tmp_path / "site"), {"tag": date}
    with Collection.open(folder) as collection:
        moments = left_by_kills(monkeypatch, folder, lambda: collection.declare(fields))
    assert in_turn(map(state, moments)) == [(1, {}), (2, {}), (2, fields)]
    for moment in moments[::10]:
        with Collection.create(moment, exist_ok=True, fields=fields) as collection:
            assert collection.search("", where={"tag": {"exists": True}})[0].id == "lang"


def test_own_fields_called_sections_or_language_come_back_as_given(tmp_path):
    with Collection.open(unpacked("1-own-names", tmp_path)) as collection:
        given = {"id": "a", "text": "Loops", "sections": 3, "language": ["Python", "C"]}
        assert collection.get("a") == given
        collection.declare({"level": int})
        collection.update("a", level=1)
        own = {"sections": 3, "language": ["Python", "C"], "level": 1}
        assert collection.search("loop")[0].fields == own


if __name__ == "__main__":
    write_archive()
