import csv
import gzip
import io
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.sources.files import documents, write
from whoosh_tfidf.sources import BadRecord, ReadOptions, SourceError, read

CLEAN = 'id,title,text\n1,Häuser,"Schön, groß"\n2,See,"a\nb"\n'
SEMICOLONS = 'id;title;text\n1;Häuser;Schön, groß\n2;See;"a\nb"\n'
TWO_ROWS = r"[^\t\n]*(\n+[^\t\n]+\t[^\t\n]*)+"
ROWS = [
    {"id": "1", "title": "Häuser", "text": "Schön, groß"},
    {"id": "2", "title": "See", "text": "a\nb"},
]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,title,text", " ID , Title,TEXT,,"),
        CLEAN + "\n,,\nid,title,text\n",
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        "Houses, lakes, and more;;\n;;\n" + SEMICOLONS,
        "Summary\n" + SEMICOLONS,
        "From,To,By\n" + CLEAN,
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    assert documents("a.csv", content) == ROWS


@given(
    st.lists(st.text("ab ,;|\t\"'\n\\é", max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(texts, delimiter, quoting):
    # Such a cell gives the very bytes of two rows with a stray quote each.
    assume(delimiter != "\t" or not any(re.fullmatch(TWO_ROWS, text) for text in texts))
    table = io.StringIO()
    writer = csv.writer(table, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "text"), *enumerate(texts)])
    assert [d["text"] for d in documents("a.csv", table.getvalue())] == [t.strip() for t in texts]


@pytest.mark.parametrize(
    ("text", "encoding", "options"),
    [
        ("图书馆开门", "gbk", {}),
        ("Zażółć gęślą", "cp1250", {"language": "pl"}),
        ("図書館", "shift_jis", {"encoding": "shift_jis"}),
        ("é\x1b[0m\x07\x00x", "utf-8", {}),
        ("plain " * 200_000 + "é", "utf-8", {}),
        ("图" * 400_000, "utf-8", {}),
        ("a" + "图书馆每天开门" * 90_000, "gbk", {"language": "zh"}),
    ],
    ids=["gbk", "cp1250", "override", "controls", "late accent", "cut utf-8", "cut gbk"],
)
def test_text_is_decoded_and_cells_may_be_long(text, encoding, options):
    assert documents("a.csv", f"text\n{text}\n".encode(encoding), **options)[0]["text"] == text


POLISH = "Łódź leży w środkowej Polsce. Można tam zwiedzić pałace i dawne fabryki włókiennicze."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLISH, "cp1250"),
        (POLISH, "iso8859-2"),
        ("図書館は毎日開いています。", "iso2022-jp"),
        ("Библиотека открыта каждый день с утра до вечера.", "cp1251"),
        ("Библиотека открыта каждый день с утра до вечера.", "koi8-r"),
        ("Öğrenciler şehrin en büyük kütüphanesinde çalışıyor ve kitap okuyor.", "cp1254"),
        ("図書館は毎日開いています。", "cp932"),
        ("The café sells a ticket for £5.", "cp1252"),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 3])
def test_a_code_page_is_found_in_any_language_and_after_any_amount_of_ascii(
    text, encoding, plain_rows
):
    table = "text\n" + f"{'plain ' * 100_000}\n" * plain_rows + text
    assert documents("a.csv", table.encode(encoding))[-1]["text"] == text


def test_a_code_page_in_doubt_is_not_guessed():
    with pytest.raises(BadRecord, match=r"a\.csv: .*1250.*--encoding"):
        documents("a.csv", "text\nZażółć gęślą\n".encode("cp1250"))


def test_quotes_in_tab_separated_text_need_no_escapes():
    rows = documents("a.tsv", 'id\ttext\n1\t"Hi" he said\n2\t"open\n3\tend\n')
    assert [row["text"] for row in rows] == ['"Hi" he said', '"open', "end"]


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_stray_quotes_join_no_tab_separated_rows_or_cells(name):
    rows = documents(name, 'id\ttext\n1\t"Hello\n2\tplain\n\n3\ta screen of 12"\n4\tend\n')
    assert [row["text"] for row in rows] == ['"Hello', "plain", 'a screen of 12"', "end"]
    [row] = documents(name, 'id\ttext\tsize\n1\t"Hello\t12"\n')
    assert (row["text"], row["size"]) == ('"Hello', '12"')


def test_a_spreadsheets_tab_separated_cells_may_hold_line_breaks():
    [row] = documents("a.tsv", 'id\t"Two\nlines"\ttext\n1\t"a\nb"\t"c\n\td"\n')
    assert row == {"id": "1", "text": "c\n\td", "Two\nlines": "a\nb"}


@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize("label", ["Name, Vorname", "Street, town, country"])
def test_a_label_may_hold_another_delimiter(delimiter, label):
    [row] = documents("a.csv", f"text{delimiter}{label}\na, b{delimiter}c, d\n")
    assert (row["text"], row[label]) == ("a, b", "c, d")


def test_a_row_of_column_names_does_not_replace_the_header():
    rows = documents("a.csv", "sku,text\n1,a\nname,description\n")
    assert [row["text"] for row in rows] == ["a", "description"]


@pytest.mark.parametrize("text", ["£5", "España", "naïve"])
def test_the_languages_code_page_wins_where_the_bytes_say_little(text):
    assert documents("a.csv", f"text\n{text}".encode("cp1252"))[0]["text"] == text


def test_options_name_columns_and_no_other_column_is_lost():
    table = "SKU,id,A,B,text,x,x\n7,8,a,b,c,1,2\n"
    assert documents("a.csv", table, id_column="sku", text_columns=["a", "b"]) == [
        {"id": "7", "text": "a\nb", "original_id": "8", "original_text": "c", "x": "1", "x_7": "2"}
    ]


def test_rows_without_ids_keep_theirs_when_others_move():
    def ids(*rows):
        return [d["id"] for d in documents("faq.csv", "\n".join(["Question,Answer", *rows]))]

    a, b = ids("a,1", "b,2")
    assert ids("c,3", "b,2", "a,1", "a,1")[1:] == [b, a, f"{a}-2"]
    assert a.startswith("faq.csv#")


@pytest.mark.parametrize("name", ["a.json", "-"])
@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("[\nA,\n\nB]", [2, 4]),
        ('{\n"count": 2, "items": [\nA,\nB]}', [3, 4]),
        ("A\nB\n", [1, 2]),
    ],
)
def test_json_records_come_with_their_lines(name, content, lines, pipe):
    content = content.replace("A", '{"id": 1, "text": "a", "n": [NaN]}')
    content = content.replace("B", '{"id": "b", "Body": "\\ud800", "category": [1, "c"]}')
    write("a.json", content)
    pipe(content)
    records = list(read([name]))
    assert [place.line for _, place in records] == lines
    assert [document for document, _ in records] == [
        {"id": "1", "text": "a", "n": [None]},
        {"id": "b", "text": "\ufffd", "category": ["1", "c"]},
    ]


@pytest.mark.parametrize(
    ("name", "bad"),
    [
        *(("a.csv", row) for row in (b"2,b,c", b"2", b'2,"b"c', b"2,\xff")),
        *(("a.jsonl", row) for row in (b"{", b"3", b'{"id": 2}', b'{"id": [1, 2], "text": ""}')),
    ],
)
def test_a_bad_record_stops_the_reading_or_is_skipped(name, bad):
    around = b"id,text\n1,a\n%s\n3,c" if name == "a.csv" else b'\n{"text": "a"}\n%s\n{"text": "c"}'
    write(name, around % bad)
    options, skipped = ReadOptions(encoding="utf-8"), []
    with pytest.raises(BadRecord, match=f"^{name}:3: "):
        list(read([name], options))
    assert [d["text"] for d, _ in read([name], options, on_bad=skipped.append)] == ["a", "c"]
    assert [record.place for record in skipped] == [(name, 3)]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "kind,story\ntext,b\n", {}, "a.csv:1: .*'kind', 'story'.*--text-column"),
        ("a.csv", "text\na\n", {"id_column": "sku"}, "no column 'sku'"),
        ("a.jsonl", '{"text": "a"}', {"id_column": "sku"}, "no column 'sku'"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', {}, "a.csv:2: .*not closed"),
        ("a.csv", "", {}, "empty"),
        ("a.json", "\n", {}, "empty"),
        ("a.jsonl", "", {}, "empty"),
        ("a.json", '[\n{"text": "a"},\n{', {}, "a.json:3: .*JSON"),
        ("a.txt.gz", gzip.compress(b"abc", mtime=0)[:-5], {}, "cut off"),
        ("a.txt", "a", {"encoding": "klingon"}, "No encoding"),
        ("a.pdf", "a", {}, "--format"),
    ],
)
def test_a_refusal_names_its_cause(name, content, options, message):
    with pytest.raises(SourceError, match=message):
        documents(name, content, **options)
