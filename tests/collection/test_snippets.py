import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

FILLER = "Some other wörds stand here. "


def marked(snippet):
    return [snippet[start:end] for start, end in snippet.matches]


def test_a_snippet_is_a_piece_of_the_text_with_every_match_marked(make):
    collection = make()
    pieces = ["Kiwis", "kiwi", "Zoë", "<b>", "&", "It.", "\n", "\t\0", "😀", "管理", "filler " * 9]

    @given(st.lists(st.sampled_from(pieces), max_size=60), st.integers(0, 60))
    def check(words, at):
        text = " ".join([*words[:at], "kiwi", *words[at:]])
        collection.add([{"id": "a", "title": "kiwi", "text": text}])
        snippet = collection.search("kiwi zoe")[0].snippet
        assert snippet.strip("…") in " ".join(text.replace("\0", " ").split())
        assert snippet.matches == [m.span() for m in re.finditer("Kiwis|kiwi|Zoë", snippet)] != []
        assert re.sub("</?mark>", "", snippet.html) == html.escape(snippet)
        assert re.findall("<mark>(.*?)</mark>", snippet.html) == marked(snippet)

    check()


@pytest.mark.parametrize("sentences", [10, 5_000])
def test_the_best_passage_is_found_anywhere(make, sentences):
    text = f"Red red red red. {FILLER * sentences}A red fox ran by. {FILLER * 20}One fox."
    snippet = make(text, "other").search("red fox")[0].snippet
    assert snippet.startswith("A red fox ran by.")
    assert marked(snippet) == ["red", "fox"]
    assert len(snippet) < 250


def test_a_phrase_is_marked_only_where_it_is_whole(make):
    collection = make(f"The end, the start. {FILLER * 20}It was the start of the end of it.")
    assert marked(collection.search('"of the end"')[0].snippet) == ["of", "the", "end"]


def test_prefixes_are_marked_and_stop_words_are_not(make):
    snippet = make("The computers of the world").search("the comp* of -moon")[0].snippet
    assert marked(snippet) == ["computers"]


def test_a_match_in_the_title_alone_shows_the_opening(make):
    snippet = make({"title": "kiwi", "text": "word " * 100}).search("kiwi")[0].snippet
    assert (snippet[:9], snippet[-1], snippet.matches) == ("word word", "…", [])


@pytest.mark.parametrize("language", ["zh", "none"])
def test_chinese_words_that_touch_make_one_match(make, language):
    text = "这是别的句子。" * 30 + "今天北京天气很好。" + "这是别的句子。" * 30
    snippet = make(text, language=language).search("北京天气")[0].snippet
    assert snippet.startswith("今天北京天气很好。")
    assert marked(snippet) == ["北京天气"]


def test_a_snippet_stays_short_whatever_lies_between_the_words(make):
    snippet = make("a" + "é=" * 10 + "═" * 9000 + " kiwi " + "═" * 9000).search("kiwi")[0].snippet
    assert marked(snippet) == ["kiwi"]
    assert len(snippet) < 1_300


def test_snippets_can_be_left_out(make):
    snippet = make("kiwi").search("kiwi", snippets=False)[0].snippet
    assert (snippet, snippet.matches, snippet.html) == ("", [], "")


@pytest.mark.parametrize("text", ["common kiwi", '"common kiwi" common'])
def test_a_rare_word_is_shown_after_thousands_of_matches_of_a_common_one(make, text):
    book = "common filler " * 9_000 + "common kiwi. " + "filler " * 50
    collection = make("filler " * 300 + "common kiwi", book, "common filler " * 9_000 + "kiwi")
    snippets = {hit.id: hit.snippet for hit in collection.search(text)}
    for id in "01":
        assert marked(snippets[id])[-2:] == ["common", "kiwi"]
    for snippet in snippets.values():
        assert marked(snippet) == re.findall("common|kiwi", snippet) != []
