import pickle
import subprocess
import sys

import pytest
import Stemmer
from whoosh.analysis import StopFilter
from whoosh.fields import TEXT, Schema
from whoosh.filedb.filestore import RamStorage
from whoosh.highlight import UppercaseFormatter
from whoosh.qparser import QueryParser

from whoosh_tfidf.analysis import LANGUAGES, analyzer


def index_of(texts, language="en", **options):
    schema = Schema(body=TEXT(analyzer(language), stored=True, **options))
    ix = RamStorage().create_index(schema)
    with ix.writer() as writer:
        for text in texts:
            writer.add_document(body=text)
    return ix


def search(searcher, query):
    return searcher.search(QueryParser("body", searcher.schema).parse(query), terms=True)


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("language", "query", "wanted", "other"),
    [
        ("en", "c++", "Modern C++", "Modern C and C#"),
        ("en", "c#", "Modern C#", "Modern C and C++"),
        ("en", "c", "Modern C", "Modern C++"),
        ("en", "utf-8", "in UTF-8", "in UTF-16"),
        ("en", '"os.path"', "call os.path.join()", "the path of an OS"),
        ("en", '"The Who"', "The Who live", "who is the band"),
        ("en", "IT", "IT support", "support"),
        ("en", "Computer*", "computers", "compost"),
        ("en", "analy*", "analysis", "annals"),
        ("en", "RÉS?M*", "resume", "result"),
        ("en", "猫", "我的猫很好", "我的狗很好"),
        ("en", "都", "東京都", "東京"),
        ("en", "東京", "私は東京に住む", "京都の東"),
        ("en", "학교", "학교에서", "학생 교실"),
        ("en", "ภาษา", "ฉันพูดภาษาไทย", "สวัสดี"),
        ("de", "haus", "Alte Häuser", "Alte Mäuse"),
        ("zh", "管理", "系統管理員", "道理和水管"),
        ("zh", "管理员", "系統管理員", "系统管理"),
        ("zh", "猫", "熊猫", "小狗"),
        ("zh", "花", "玫瑰花", "玫瑰"),
        ("zh", '"管理员 使用"', "管理员使用电脑", "使用管理员"),
        ("zh", "학교", "학교에서", "학생"),
    ],
)
def test_a_stock_parser_finds_the_document_and_not_its_near_miss(language, query, wanted, other):
    with index_of([wanted, other], language).searcher() as searcher:
        assert [hit["body"] for hit in search(searcher, query)] == [wanted]


@pytest.mark.parametrize("chars", [False, True])
def test_a_stock_highlighter_marks_the_original_text(chars):
    with index_of(["ﬁne straße, ha\u0308user hier"], "de", chars=chars).searcher() as searcher:
        results = search(searcher, "haus")
        results.formatter = UppercaseFormatter()
        assert "straße, HA\u0308USER hier" in results[0].highlights("body")


def test_spelling_suggests_words_and_not_stems():
    with index_of(["Running computers"], spelling=True).searcher() as searcher:
        assert searcher.suggest("body", "computors") == ["computers"]


def test_whooshs_options_shift_and_unstem_tokens():
    tokens = analyzer()(
        "Big Cats", True, True, keeporiginal=True, start_pos=5, start_char=10, no_morph=True
    )
    assert [(t.text, t.original, t.pos, t.startchar, t.endchar, t.boost) for t in tokens] == [
        ("big", "Big", 5, 10, 13, 1.0),
        ("cats", "Cats", 6, 14, 18, 1.0),
    ]


def test_filters_compose_after_it():
    chain = pickle.loads(pickle.dumps(analyzer() | StopFilter()))
    assert [token.text for token in chain("The Cats")] == ["cat"]
    assert chain.has_morph()
    assert not analyzer(None).has_morph()


def test_analyzers_are_equal_when_their_languages_are():
    assert analyzer(None) == analyzer("none") != analyzer("en") == analyzer("EN")


def test_the_pickle_is_a_public_name_and_a_language():
    stored = b"cwhoosh_tfidf.analysis\nanalyzer\np0\n(Vde\np1\ntp2\nRp3\n."
    assert analyzer("de").term("Häuser") == "haus"
    assert pickle.dumps(analyzer("de"), 0) == stored
    assert pickle.loads(stored) == analyzer("de")


def test_every_snowball_language_has_a_code():
    variants = {"porter", "dutch_porter"}
    assert len(set(LANGUAGES) - {"zh", "none"}) == len(set(Stemmer.algorithms()) - variants)


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'klingon'.*de, el, en.*zh, none"):
        analyzer("klingon")


def test_bytes_are_refused():
    with pytest.raises(TypeError, match="must be a str, not bytes"):
        list(analyzer()(b"text"))


def test_chinese_without_its_extra_gives_the_install_command():
    done = run_python(
        "import sys; sys.modules['rjieba'] = None\n"
        "from whoosh_tfidf.analysis import analyzer; analyzer('zh')"
    )
    assert 'pip install ".[zh]"' in done.stderr


def test_no_stemmer_or_dictionary_loads_before_it_is_used():
    done = run_python(
        "import sys; from whoosh_tfidf.analysis import analyzer; analyzer('en')\n"
        "print({'Stemmer', 'rjieba', 'opencc'} & set(sys.modules))"
    )
    assert done.stdout.strip() == "set()"
