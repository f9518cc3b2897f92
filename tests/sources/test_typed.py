from datetime import UTC, date, datetime

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.files import documents
from whoosh_tfidf import Text
from whoosh_tfidf.sources import BadRecord, SourceError
from whoosh_tfidf.sources.notation import Ambiguous, Notation

LOCALES = st.sampled_from(["en_US", "en_GB", "en_IN", "de", "de_CH", "fr", "pl", "sv", "es", "zh"])
LAST_DAY = date(2026, 12, 31)


def cell(text, kind, **options):
    content = f'id;text;Unit Price\n1;a;"{text}"\n'
    (document,) = documents("a.csv", content, fields={"unit_price": kind}, **options)
    assert "Unit Price" not in document
    return document.get("unit_price")


@pytest.mark.parametrize(
    ("kind", "value", "texts"),
    [
        (
            float,
            1234.5,
            "1.234,50|1,234.50|1 234,5|1'234.5|1234,500|$1,234.5|1.234,5 €|１２３４．５",
        ),
        (float, -0.125, "-0.125|−0,125|(0.125)|0.125-|-$.125|-1.250E-01"),
        (int, 1200, "1200|1.200|1,200|1200.0| +1 200 "),
        (int, 2**63 + 1, "9223372036854775809"),
        (bool, True, "yes|TRUE|Ja|1|x"),
        (bool, False, "No|falsch|0"),
        (date, LAST_DAY, "31.12.2026|12/31/2026|31-12-2026|2026/12/31|2026-12-31 00:00:00"),
        (date, LAST_DAY, "31 Dec 2026|December 31st, 2026|31. Dezember 2026|2026年12月31日"),
        (date, date(2026, 2, 1), "1.2.2026|01.02.2026"),
        (datetime, datetime(2026, 12, 31, 0, 5), "12/31/2026 12:05 AM|31.12.2026, 0:05"),
        (datetime, datetime(2026, 12, 31, 13, tzinfo=UTC), "2026-12-31T14:00+01:00"),
        (datetime, datetime(2026, 12, 31, 13, tzinfo=UTC), "31 Dec 2026 1:00 pm UTC"),
        (float, None, "| |n/a|NaN|-"),
        (str, "007", "007| 007 "),
        (str, "NA", "NA"),
    ],
)
def test_a_value_is_read_as_people_type_it(kind, value, texts):
    for text in texts.split("|"):
        found = cell(text, kind, language="de")
        assert (found, type(found)) == (value, type(value)), text


@pytest.mark.parametrize(
    ("text", "kind", "readings"),
    [
        ("1.234", float, {"en_US": 1.234, "de": 1234}),
        ("45,000", int, {"en-GB": 45000, "de": 45}),
        ("01/02/2026", date, {"en_US": date(2026, 1, 2), "en_GB": date(2026, 2, 1)}),
        ("10.11.12", date, {"de": date(2012, 11, 10), "zh": date(2010, 11, 12)}),
    ],
)
def test_an_ambiguous_value_is_named_with_its_line_and_needs_a_locale(text, kind, readings):
    with pytest.raises(BadRecord, match=f"a.csv:2: '{text}' in 'Unit Price' .* --locale"):
        cell(text, kind)
    assert {locale: cell(text, kind, locale=locale) for locale in readings} == readings


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (float, "about 5|1.2.3|12,34,5|5%|inf|1e999|1_000|.|10²|--5|9.99"),
        (int, "2,5|99999999999999999999999"),
        (bool, "maybe|2"),
        (date, "1701011200000|31.02.2026|12/31/2026|46387|2026-12-31 10:00|Dec 2026|1 Foo 2026"),
        (datetime, "31.12.2026 25:00|10:30|2026-01-02 10.30|1701011200000|2026-12-31+02:00"),
    ],
)
def test_what_is_not_of_the_type_or_the_locale_is_a_bad_record(kind, texts):
    for text in texts.split("|"):
        with pytest.raises(BadRecord, match=r"a\.csv:2: .*'Unit Price'"):
            cell(text, kind, locale="de")


@given(
    LOCALES, st.decimals(-(10**9), 10**9, places=3), st.dates(date(1969, 1, 1), date(2068, 1, 1))
)
def test_what_a_locale_writes_is_read_back_and_never_misread_without_it(locale, number, day):
    written = [(format_decimal(number, locale=locale), float, float(number))]
    written += [(format_date(day, width, locale), date, day) for width in ("short", "medium")]
    for text, kind, value in written:
        assert Notation(locale).read(text, kind) == value
        try:
            assert Notation(None, locale[:2]).read(text, kind) == value
        except Ambiguous:
            assert kind is date or len(text) <= len("-123.456")


@given(st.text("0123456789.,-/: eTz+(", max_size=14), st.sampled_from([int, float, date, datetime]))
def test_any_text_gives_a_value_or_a_sentence(text, kind):
    try:
        assert type(Notation().read(text, kind)) is kind
    except ValueError as error:
        assert str(error).startswith(("is not a", "could be", "has no year"))


def test_json_and_front_matter_keep_their_own_numbers():
    fields = {"price": float, "sku": str, "on": date, "sale": bool}
    wanted = {"price": 1.234, "sku": "3.10", "on": LAST_DAY, "sale": True}
    row = '{"text": "a", "price": 1.234, "sku": "3.10", "on": "31.12.2026", "sale": 1}'
    page = "---\nprice: 1.234\nsku: 3.10\non: 2026-12-31\nsale: yes\n---\na"
    for name, content in ("a.json", row), ("a.md", page):
        (document,) = documents(name, content, fields=fields, locale="de")
        assert wanted.items() <= document.items()


def test_declaring_a_column_takes_nothing_from_the_document():
    content = "name,text,category,price\nKettle,Boils,7,5\n"
    fields = {"name": Text(), "Category": int, "price": int}
    (before,), (after,) = documents("a.csv", content), documents("a.csv", content, fields=fields)
    assert after == before | {"name": "Kettle", "Category": 7, "price": 5}


def test_a_list_column_is_split():
    content = 'text,tags,sizes,category\na,"x, y,","1,5; 2,5",p|q\n'
    lists, fields = ["Tags", "sizes", "category"], {"tags": str, "sizes": float}
    (found,) = documents("a.csv", content, fields=fields, list_columns=lists)
    assert [found[name.lower()] for name in lists] == [["x", "y"], [1.5, 2.5], ["p", "q"]]


def test_an_unknown_locale_is_named():
    with pytest.raises(SourceError, match="No locale 'german'"):
        cell("1", int, locale="german")
