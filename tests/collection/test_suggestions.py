import shutil

import pytest


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("libary", "library"),
        ("the Libary of +compuetrs -cats", "the Library of +computers -cats"),
        ('title:"lbirari computers"', 'title:"library computers"'),
        ("caffe", "café"),
        ("libraries", None),
        ("qqqqqq", None),
        ("libar*", None),
        ("2021", None),
    ],
)
def test_only_unknown_words_are_corrected_and_to_real_ones(make, typed, suggested):
    collection = make("The library has computers.", "A library café, 2020")
    assert collection.search(typed).suggestion == suggested


def test_the_nearest_word_wins_and_then_the_commonest(make):
    collection = make("horse", "house", "house", *["housed"] * 3)
    assert collection.search("hoise").suggestion == "house"


def test_words_of_deleted_documents_are_never_offered(make):
    collection = make("secret Zürich", "section", *["other"] * 5)
    collection.delete(0)
    assert collection.search("secrat zurik").suggestion is None
    assert collection.complete("sec") == ["section"]
    assert collection.search("secret*").total == 0


def test_a_suggestion_is_from_the_time_of_its_search(make):
    collection = make("library")
    page = collection.search("libary")
    collection.add([{"id": 0, "text": "binary"}])
    collection.close()
    shutil.rmtree(collection.path, ignore_errors=True)
    assert page.suggestion == "library"


def test_completions_are_written_words_with_the_commonest_first(make):
    collection = make("Häuser Hausboot", "Häuser Straße", "Hauser Häuser", language="de")
    assert collection.complete("Hau") == collection.complete("häu") == ["häuser", "hausboot"]
    assert collection.complete("am See stras", limit=1) == ["am See straße"]
    assert collection.complete("") == collection.complete("Haus ") == []


@pytest.mark.parametrize(("stem", "word"), [("librari", "libraries"), ("die", "dying")])
def test_a_stem_has_its_commonest_written_form(make, stem, word):
    snapshot = make("Libraries, dying", "libraries", "library").snapshot()
    assert snapshot.lexicon.written_form(stem.encode()) == word
