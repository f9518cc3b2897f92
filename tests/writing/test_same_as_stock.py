"""Stock Whoosh reads from our segments what it reads from its own."""

from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import float32
from whoosh import analysis, columns, fields, formats, index, query
from whoosh.filedb.filestore import RamStorage

from tests.writing.snapshot import (
    assert_caches_match_the_index,
    assert_same,
    segment_count,
    stock_index,
)
from whoosh_tfidf.analysis import analyzer
from whoosh_tfidf.segments.checking import check_caches
from whoosh_tfidf.writing import bulk_writer


def schema():
    boosting = analysis.RegexTokenizer(r"\S+") | analysis.DelimitedAttributeFilter()
    gappy = analysis.RegexTokenizer() | analysis.StopFilter(renumber=False)
    made = fields.Schema(
        id=fields.ID(stored=True, unique=True),
        body=fields.TEXT(analyzer("en"), stored=True),
        title=fields.TEXT(analyzer("de"), field_boost=2.5, vector=True, sortable=True),
        words=fields.TEXT(analyzer(None), phrase=False),
        present=fields.FieldType(formats.Existence(1.5), analyzer(None), scorable=True),
        chinese=fields.TEXT(analyzer("zh")),
        offsets=fields.TEXT(analyzer("en"), chars=True),
        standard=fields.TEXT(vector=formats.Frequency()),
        gappy=fields.TEXT(gappy),
        stemmed=fields.TEXT(analysis.StemmingAnalyzer()),
        twice=fields.TEXT(gappy | analysis.StopFilter(["cats"])),
        boosted=fields.FieldType(formats.PositionBoosts(), boosting, scorable=True),
        grams=fields.NGRAMWORDS(2, 3),
        tags=fields.KEYWORD(stored=True, scorable=True, lowercase=True),
        category=fields.ID(stored=True, field_boost=3.0, sortable=columns.RefBytesColumn()),
        number=fields.NUMERIC(stored=True, sortable=True),
        real=fields.NUMERIC(float),
        date=fields.DATETIME(sortable=True),
        flag=fields.BOOLEAN(stored=True),
        extra=fields.STORED(),
        raw=fields.COLUMN(columns.CompressedBytesColumn()),
    )
    made.add("*_glob", fields.TEXT(analyzer("pl"), stored=True), glob=True)
    return made


TEXT = "the a of Cat cats running runs Häuser haus c++ x 42 管理员 管理 東京タワー don't"
WORDS = TEXT.split()
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
tokens = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3)
boosts = st.sampled_from([0.3, 1.0, 2.0, 11.0])
documents = st.fixed_dictionaries(
    {},
    optional={
        "id": st.text(max_size=3),
        "body": texts | tokens | st.text(max_size=20) | st.none(),
        **dict.fromkeys(["words", "present", "chinese", "offsets", "gappy", "grams"], texts),
        **dict.fromkeys(["tags", "a_glob", "stemmed", "twice"], texts),
        **dict.fromkeys(["title", "standard"], texts),
        "boosted": st.sampled_from(["aa^2 bb aa^0.5", "bb", ""]),
        "category": st.sampled_from(WORDS) | tokens,
        "number": st.integers(-9, 2**20) | st.lists(st.integers(0, 40), min_size=1, max_size=3),
        "real": st.floats(-1e9, 1e9),
        "date": st.datetimes(datetime(1990, 1, 1), datetime(2030, 1, 1)),
        "flag": st.booleans(),
        "extra": st.sampled_from([0, b"\xff", {"a": [1]}, ""]),
        "raw": st.binary(min_size=1, max_size=3),
        "_boost": boosts,
        "_body_boost": boosts,
        "_stored_tags": texts,
    },
)


def bulk_index(schema, documents, **options):
    ix = RamStorage().create_index(schema)
    with bulk_writer(ix, **options) as writer:
        for document in documents:
            writer.add_document(**document)
    return ix


def statistics(ix, names):
    found = {}
    with ix.reader() as reader:
        for name in names:
            found[name] = reader.field_length(name)
            for term, info in reader.iter_field(name):
                assert reader.term_info(name, term).doc_frequency() == info.doc_frequency()
                found[name, term] = [
                    *(info.weight(), info.doc_frequency(), info.max_weight()),
                    *(info.min_length(), info.max_length(), info.min_id(), info.max_id()),
                ]
                matcher = reader.postings(name, term)
                while matcher.is_active():
                    found[name, term] += [
                        matcher.block_max_id(),
                        float32(matcher.block_max_weight()),
                    ]
                    found[name, term] += [matcher.block_min_length(), matcher.block_max_length()]
                    matcher._next_block()
    return found


@given(st.lists(documents, min_size=1, max_size=6))
def test_every_kind_of_field_is_written_as_stock_writes_it(documents):
    ours, theirs = bulk_index(schema(), documents), stock_index(schema(), documents)
    assert_same(ours, theirs)
    names = ["id", "body", "title", "words", "present", "chinese", "boosted", "tags", "category"]
    names += ["stemmed", "gappy"]
    assert statistics(ours, names) == statistics(theirs, names)
    assert_caches_match_the_index(ours)


@settings(max_examples=settings().max_examples // 2)
@given(st.lists(st.tuples(st.booleans(), st.lists(documents, max_size=3)), max_size=4), st.data())
def test_merging_segments_of_both_writers_equals_writing_the_live_documents(commits, data):
    ix, written = RamStorage().create_index(schema(), indexname="merged"), []
    for stock, some in commits:
        writer = ix.writer() if stock else bulk_writer(ix)
        for document in some:
            writer.add_document(**document)
        writer.commit(merge=False)
        written += some
    gone = {docnum for docnum in range(len(written)) if data.draw(st.booleans())}
    with bulk_writer(ix) as writer:
        for docnum in gone:
            writer.delete_document(docnum)
        writer.commit(optimize=True)
    live = [document for docnum, document in enumerate(written) if docnum not in gone]
    assert segment_count(ix) == bool(live)
    assert ix.doc_count_all() == len(live)
    assert_same(ix, stock_index(schema(), live))


def test_long_posting_lists_and_far_positions_cross_every_size_boundary(monkeypatch):
    for module in ("segments.encoding.segment_file", "writing.word_buffer", "writing.merging"):
        monkeypatch.setattr(f"whoosh_tfidf.{module}._SLAB", 500)
    documents = [
        {"id": str(n), "body": f"common w{n % 7} " * (n % 12 + 1), "words": "same", "_boost": 1.0}
        for n in range(385)
    ]
    documents[300]["body"] = "edge " + "filler " * 66_000 + "edge common"
    documents[5]["offsets"] = "many " * 200
    ours, theirs = bulk_index(schema(), documents), stock_index(schema(), documents)
    assert_same(ours, theirs)
    assert statistics(ours, ["body", "words", "id"]) == statistics(theirs, ["body", "words", "id"])
    with bulk_writer(ours) as writer:
        writer.delete_by_term("id", "0")
        writer.commit(optimize=True)
    assert_same(ours, stock_index(schema(), documents[1:]))
    assert_caches_match_the_index(ours)


@pytest.mark.parametrize("memory_mb", [512, 0.001])
def test_stock_whoosh_searches_extends_and_optimises_our_segments(tmp_path, memory_mb):
    documents = [
        {"id": "a", "body": "running cats", "number": 3, "title": "zebra"},
        {"id": "b", "body": "cats running", "number": 1},
        {"id": "c", "body": "dogs", "number": 2, "title": "ant"},
    ]
    ix = index.create_in(tmp_path, schema())
    with bulk_writer(ix, memory_mb=memory_mb) as writer:
        for document in documents:
            writer.add_document(**document)
    assert_caches_match_the_index(ix)
    with ix.searcher() as searcher:

        def ids(wanted, **options):
            return "".join(hit["id"] for hit in searcher.search(wanted, **options))

        assert ids(query.Phrase("body", ["cat", "run"])) == "b"
        assert ids(query.NumericRange("number", 2, 9), sortedby="number") == "ca"
        assert ids(query.Every(), sortedby="title") == "bca"
        assert ids(query.Prefix("body", "do")) == "c"
    with ix.writer() as writer:
        writer.update_document(id="b", body="birds")
    ix.optimize()
    with ix.searcher() as searcher:
        assert sorted(ids(query.Every())) == ["a", "b", "c"]
        assert ids(query.Term("body", "cat")) == "a"


def test_a_column_survives_when_the_last_of_many_documents_lack_a_value():
    # The padding needs wider offsets than any value did, which breaks Whoosh's own writer.
    made = fields.Schema(key=fields.COLUMN(), note=fields.STORED())
    ix = bulk_index(made, [{"key": b"k" * 300, "note": "n"}, *[{}] * 2**15])
    with ix.reader() as reader:
        column = reader.column_reader("key")
        assert (column[0], column[1], column[2**15]) == (b"k" * 300, b"", b"")
        assert (reader.stored_fields(0), reader.stored_fields(2**15)) == ({"note": "n"}, {})


def test_spelling_words_outlive_a_merge_without_the_first_document():
    ix = RamStorage().create_index(
        fields.Schema(id=fields.ID, body=fields.TEXT(analysis.StemmingAnalyzer(), spelling=True)),
        indexname="spelling",
    )
    for writer_for, word in ((type(ix).writer, "rendering"), (bulk_writer, "shading")):
        with writer_for(ix) as writer:
            writer.add_document(id="first", body="other")
            writer.add_document(id="second", body=f"{word} {word}")
    with bulk_writer(ix) as writer:
        writer.delete_by_term("id", "first")
        writer.commit(optimize=True)
    with ix.searcher() as searcher:
        assert searcher.suggest("body", "renderimg") == ["rendering"]
        assert searcher.suggest("body", "shadimg") == ["shading"]


def test_the_caches_of_a_spelling_field_pass_their_check(tmp_path):
    ix = index.create_in(tmp_path, fields.Schema(body=fields.TEXT(analyzer(), spelling=True)))
    for optimize in (False, True):
        with bulk_writer(ix) as writer:
            writer.add_document(body="running cats running")
            writer.add_document(body="cats")
            if optimize:
                writer.delete_document(0)
            writer.commit(optimize=optimize)
        assert [finding.state for finding in check_caches(ix)] == ["sound", "sound"]


def test_a_word_that_its_analyzer_fails_on_refuses_only_its_own_document():
    made = fields.Schema(tags=fields.KEYWORD(stored=True))
    ix = RamStorage().create_index(made)
    with bulk_writer(ix) as writer:
        with pytest.raises(UnicodeEncodeError):
            writer.add_document(tags="lost \ud800")
        writer.add_document(tags="kept")
    assert_same(ix, stock_index(made, [{"tags": "kept"}]))


def test_thousands_of_words_keep_their_own_terms():
    made = fields.Schema(body=fields.TEXT(analyzer(None)))
    documents = [{"body": " ".join(f"w{n * k % 2503}é" for n in range(900))} for k in (1, 7, 31)]
    assert_same(bulk_index(made, documents), stock_index(made, documents))


def test_a_text_without_terms_has_no_vector():
    made = fields.Schema(body=fields.TEXT(vector=True))
    with bulk_index(made, [{"body": ""}, {"body": "the"}, {"body": "cat"}]).reader() as reader:
        assert [bool(reader.has_vector(n, "body")) for n in range(3)] == [False, False, True]


def test_floats_are_sortable_and_a_missing_one_comes_last():
    made = fields.Schema(price=fields.NUMERIC(float, sortable=True))
    # whoosh3 has a working default of its own, which comes first.
    expected = (
        [2, 0, 1] if isinstance(made["price"].column_type.default_value(), float) else [1, 2, 0]
    )
    ix = bulk_index(made, [{"price": 2.5}, {}, {"price": -1.0}])
    with ix.storage.open_index().searcher() as searcher:
        assert [hit.docnum for hit in searcher.search(query.Every(), sortedby="price")] == expected
        assert searcher.reader().column_reader("price")[0] == 2.5


def test_a_block_column_with_a_gap_survives_a_merge():
    made = fields.Schema(key=fields.COLUMN(columns.CompressedBlockColumn()))
    ix = bulk_index(made, [{"key": b"a"}, {}, {"key": b"b"}])
    with bulk_writer(ix) as writer:
        writer.add_document(key=b"c")
        writer.commit(optimize=True)
    with ix.reader() as reader:
        assert [reader.column_reader("key")[n] for n in (0, 2, 3)] == [b"a", b"b", b"c"]
