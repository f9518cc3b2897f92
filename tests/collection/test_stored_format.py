"""Users' collections must stay readable.

format-1.zip is a collection as format 1 writes it. It was made by running this module:
`python -m tests.collection.test_stored_format`. Never make it again to mend a test. A change of
format takes a new number and a new file beside this one.
"""

import shutil
import tempfile
from datetime import date
from pathlib import Path

import pytest

from whoosh_tfidf import Collection

ARCHIVE = Path(__file__).with_name("format-1.zip")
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


def write_archive():
    with tempfile.TemporaryDirectory() as folder:
        with Collection.create(folder, "de") as collection:
            collection.add([*DOCUMENTS[:3], {"id": "weg", "text": "Haus"}])
            with collection.batch() as batch:
                batch.add(DOCUMENTS[3])
                batch.delete("weg")
                batch.manifest = {"run": 1}
        shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", folder)


@pytest.mark.parametrize("with_caches", [True, False])
def test_a_collection_in_format_1_can_be_read_and_changed(tmp_path, with_caches):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    for cache in [] if with_caches else tmp_path.glob("*.tfidf"):
        cache.unlink()
    with Collection.open(tmp_path) as collection:
        assert (collection.language, len(collection)) == ("de", 4)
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


if __name__ == "__main__":
    write_archive()
