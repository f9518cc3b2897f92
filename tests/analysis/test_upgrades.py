"""What an index holds must be what a query asks for, whatever was upgraded in between."""

import pickle
from itertools import product
from zlib import crc32

import pytest
from whoosh import analysis, fields
from whoosh.filedb.filestore import RamStorage

from whoosh_tfidf import bulk_writer, open_searcher
from whoosh_tfidf.analysis import LANGUAGES, analyzer
from whoosh_tfidf.analysis.characters import character_kinds
from whoosh_tfidf.analysis.chinese import Dictionary
from whoosh_tfidf.analysis.stopwords import STOP_WORDS
from whoosh_tfidf.segments.commits import latest_commit
from whoosh_tfidf.segments.spelling import settle_spelling

TEXTS = "他們拚命", "店舖", "復甦", "破壞", "逕自"
# The words that they were indexed as under versions of OpenCC.
RELEASED = {
    "1.1.9": ("他们 拚命", "店 舖", "复苏", "破坏", "迳自"),
    "1.3.2": ("他们 拼命", "店 舖", "复 甦", "破坯", "径自"),
    "1.4.2": ("他们 拼命", "店铺", "复 甦", "破坏", "径自"),
}


def digest(texts):
    return crc32(" ".join(texts).encode())


def terms(analyse, text):
    return [token.text for token in analyse(text, mode="query")]


def released_index(version, analyse):
    ix = RamStorage().create_index(fields.Schema(body=fields.TEXT(analyse)))
    with ix.writer() as writer:
        for words in RELEASED[version]:
            writer.add_document(body=words.split())
    return ix.storage.open_index()


# If a new version of a dependency fails one of these, it loses hits: do not allow it.
def test_the_stemmers_give_the_terms_that_indexes_hold():
    words = " ".join(STOP_WORDS.values()).split()
    words += "كتابها книгами ανθρώπων लड़कियों படங்கள் գրքերը ביכער".split()
    roots = "gener nation univers past even organ häus kot parl cant lop talo".split()
    endings = "s es ed ing ly al ally ity ation ist ogist en er ern ami ów ait ando ssa ene".split()
    words += map("".join, product(roots, endings))
    assert digest(analyzer(code).term(word) for code in LANGUAGES for word in words) == 1618486261


def test_chinese_is_folded_and_cut_as_indexes_hold_it():
    text = "".join(map(chr, range(0x3400, 0xA000))) + "系統管理員在北京大學研究自然語言處理"
    assert digest(terms(analyzer("zh"), text)) == 1162595230


def test_letters_are_cut_and_folded_alike_by_every_python():
    letters = [chr(code) for code, kind in enumerate(character_kinds()) if kind]
    assert digest(map(analyzer(None).fold, letters)) == 3026732705


def test_cutting_does_not_follow_pythons_unicode_version():
    kawi, garay_capital = "\U00011f04\U00011f05", "\U00010d50"  # From Unicode 15 and 16.
    assert analyzer().words(f"{kawi} a{garay_capital}b") == [kawi, "a", "b"]


def test_the_disputed_characters_do_not_follow_opencc(monkeypatch):
    monkeypatch.setattr("opencc.OpenCC.convert", lambda self, text: text)
    assert Dictionary("").fold("拚舖甦員") == "拼铺甦員"


@pytest.mark.parametrize("version", RELEASED)
@pytest.mark.parametrize("filtered", [False, True])
def test_a_settled_schema_analyses_as_its_index_was_made(version, filtered):
    chinese = analyzer("zh") | analysis.LowercaseFilter() if filtered else analyzer("zh")
    ix = released_index(version, chinese)
    schema = ix.schema
    settle_spelling(schema, latest_commit(ix).segments)
    stored = pickle.loads(pickle.dumps(schema))
    settle_spelling(stored, [])
    for text, words in zip(TEXTS, RELEASED[version], strict=True):
        assert terms(stored["body"].analyzer, text) == words.split()


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_index_finds_its_old_and_new_documents(version):
    ix = released_index(version, analyzer("zh"))
    for copies in (1, 2):
        with open_searcher(ix) as searcher:
            assert [len(searcher.rank(text, "body")) for text in TEXTS] == [copies] * len(TEXTS)
        with bulk_writer(ix) as writer:
            for text in TEXTS:
                writer.add_document(body=text)
    assert [" ".join(terms(ix.schema["body"].analyzer, t)) for t in TEXTS] == [*RELEASED[version]]
