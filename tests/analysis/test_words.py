import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whoosh_tfidf.analysis import LANGUAGES, analyzer

FRAGMENTS = [
    *"aceigsEG19 _.+#'’-\n\0éßł\u0301\xad管理員猫の한ｶ\uff9eกิहि𠮷\ud800",
    *("++", "e.g", "I.E", "'s", "管理员"),
]
texts = st.one_of(
    st.text(),
    st.lists(st.sampled_from(FRAGMENTS)).map("".join),
    st.lists(st.sampled_from([part for part in FRAGMENTS if part.isascii()])).map("".join),
)


def terms(text, language="en"):
    analyse = analyzer(language)
    return [analyse.term(word) for word in analyse.words(text)]


@pytest.mark.parametrize("language", ["en", "zh"])
@settings(max_examples=400)
@given(text=texts)
def test_spans_point_at_the_words_in_order(language, text):
    analyse = analyzer(language)
    spans = analyse.spans(text)
    assert [text[start:end] for start, end in spans] == analyse.words(text)
    assert spans == sorted(set(spans))
    covered = {index for start, end in spans for index in range(start, end)}
    letters = {index for index, character in enumerate(text) if character.isalnum()}
    assert letters <= covered


@given(texts)
def test_a_foreign_word_does_not_change_how_the_rest_is_cut(text):
    words = analyzer().words
    assert words(text + " é") == [*words(text), "é"]
    assert words(text + " 猫") == [*words(text), "猫"]


@pytest.mark.parametrize("language", ["en", "pl", "ar", "zh", "none"])
@given(text=texts)
def test_tokens_are_each_words_term_and_then_its_parts(language, text):
    analyse = analyzer(language)
    expected = [
        (term, position, *span)
        for position, (word, span) in enumerate(
            zip(analyse.words(text), analyse.spans(text), strict=True)
        )
        for term in (analyse.term(word), *analyse.parts(word))
    ]
    tokens = analyse(text, positions=True, chars=True, mode="index")
    assert [(t.text, t.pos, t.startchar, t.endchar) for t in tokens] == expected
    assert all(term for term, *_ in expected)
    assert [token.text for token in analyse(text, mode="query")] == terms(text, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_case_accents_and_normal_form_never_change_a_term(language):
    text = "Häuser żółwiów aimées canción İstanbul Ёлки новый Ἀθῆναι 한국어 がくせい हिन्दी ﬁnal"
    expected = terms(text, language)
    for form in ("NFC", "NFD", "NFKC", "NFKD"):
        assert terms(unicodedata.normalize(form, text.upper()), language) == expected
    assert terms("Hauser zolwiow aimees cancion istanbul елки", language) == expected[:6]


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("en", "résumé resume RESUMES ｒｅｓｕｍｅ re\xadsume"),
        ("en", "John John's JOHN’S"),
        ("en", "don't don’t dont"),
        ("en", "C++ c++ Ｃ＋＋"),
        ("de", "Häuser haus Haeuser Hauses"),
        ("de", "Straße STRASSE Straßen STRAẞE"),
        ("pl", "książka książki książką ksiazkami"),
        ("pl", "kot koty kotów kotow"),
        ("pl", "czytać czytał czytają czytala"),
        ("pl", "praca pracy prac"),
        ("pl", "komputer komputerze komputerów"),
        ("fr", "aimer aimé aimée aimées"),
        ("fr", "cœur coeurs"),
        ("es", "información informaciones informacion"),
        ("es", "comer comía comió"),
        ("pt", "informação informações informacao"),
        ("cs", "hrad hradům hradu"),
        ("it", "possibile possibilità"),
        ("ru", "новый новая новой"),
        ("sr", "кућа kuća kuca"),
        ("ar", "كِتَاب كتاب الكتاب"),
        ("zh", "管理員 管理员"),
        ("zh", "头发 頭髮"),
        ("zh", "人 \u2f08"),
        ("none", "ｶﾞｽ ガス"),
    ],
)
def test_forms_of_a_word_share_one_term(language, forms):
    found = terms(forms, language)
    assert found == found[:1] * len(forms.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("C, C++ and C#.", "c c++ and c#"),
        ("c++11 a+b issue#12 a#b", "c++ 11 a b issue 12 a b"),
        ("os.path.join(max_tf) UTF-8 3.14", "os path join max tf utf 8 3 14"),
        ("e.g. vitamin E, i.e. file.gz", "e.g vitamin e i.e file gz"),
        ("l'amour O'Brien 'tis we'll", "l amour o brien tis we"),
        ("हिन्दी भाषा தமிழ் மொழி", "हिन्दी भाषा தமிழ் மொழி"),
        ("用Python写东京都", "用 python 写东 东京 京都"),
        ("Running 1\ufe0f\u20e3", "running 1"),
    ],
)
def test_text_is_cut_where_a_reader_would_cut_it(text, expected):
    assert terms(text, None) == expected.split()


def test_no_combining_mark_splits_a_word():
    marks = [c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M"]
    newer = "\u0897\u0cf3\u0ece"  # Than Unicode 14. The cutter's table never changes.
    words = [f"a{mark}b" for mark in marks if mark not in newer]
    assert analyzer().words(" ".join(words)) == words


@pytest.mark.parametrize(
    ("word", "parts"),
    [("管理員", "管理 理 员"), ("茶葉", "茶 叶"), ("媽媽", "妈"), ("茶", ""), ("학교", "학 교")],
)
def test_a_words_parts_are_folded_distinct_and_not_the_word(word, parts):
    assert analyzer("zh").parts(word) == tuple(parts.split())


def test_chinese_positions_count_words_in_either_script():
    expected = ["管理员", "使用", "c++", "和", "resume"]
    assert terms("管理员使用C++和résumé。", "zh") == expected
    assert terms("管理員使用Ｃ＋＋和resume", "zh") == expected


@pytest.mark.parametrize("word", ["x" * 200_000, "a" + "\u0301\u0316" * 100_000], ids=["x", "á"])
def test_an_absurdly_long_word_is_one_short_term(word):
    (term,) = terms(word)
    assert 0 < len(term) <= 255


@pytest.mark.parametrize(
    ("language", "question", "content"),
    [
        ("en", "What does the", "computer system test use US May mining one C E"),
        ("de", "Welche sind für", "Sicherheit Ware Weg Mann"),
        ("pl", "Który się był", "dom rok kot praca"),
        ("zh", "為什麼 的", "管理 中国"),
    ],
)
def test_stop_terms_hold_question_words_and_no_content_words(language, question, content):
    stop_terms = analyzer(language).stop_terms
    assert set(terms(question, language)) <= stop_terms
    assert not set(terms(content, language)) & stop_terms


def test_threads_share_an_analyzer_and_not_its_stemmer():
    analyse = analyzer("de")
    text = "Häuser Straßen laufenden " * 300
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(terms, [text] * 8, ["de"] * 8)) == [terms(text, "de")] * 8
        assert pool.submit(lambda: analyse._stemmer.stem).result() is not analyse._stemmer.stem
