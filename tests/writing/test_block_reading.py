"""The kernel reads what Whoosh's matchers read, and survives any bytes."""

import random
import zlib
from contextlib import suppress

import pytest
from whoosh import analysis, fields, formats

from tests.writing.snapshot import stock_index
from tests.writing.test_same_as_stock import bulk_index
from whoosh_tfidf.kernels.block_reading import BlockReader
from whoosh_tfidf.segments import decoding
from whoosh_tfidf.segments.commits import latest_commit

FORMATS = [
    formats.Existence(),
    formats.Frequency(2.5),
    formats.Positions(),
    formats.Characters(),
    formats.PositionBoosts(),
    formats.CharacterBoosts(),
]


def reader_of(write, format_, count):
    rng = random.Random(0)
    texts = [" ".join(rng.choices("abcdef", k=rng.choice([1, 3, 9]))) for _ in range(count)]
    texts[1] = "a " * 300 + "b"
    schema = fields.Schema(body=fields.FieldType(format_, analysis.SimpleAnalyzer()))
    return latest_commit(write(schema, [{"body": text} for text in texts])).segments[0].reader


@pytest.mark.parametrize("write", [stock_index, bulk_index])
@pytest.mark.parametrize("format_", FORMATS, ids=lambda format_: type(format_).__name__)
def test_the_kernel_reads_every_format_of_both_writers(write, format_, monkeypatch):
    monkeypatch.setattr(decoding, "_BATCH", 200)
    reader = reader_of(write, format_, 300)
    quick = decoding._read_blocks(reader, "body", format_)
    assert vars(quick) == vars(decoding._read_matchers(reader, "body", format_))
    assert quick.terms == [b"a", b"b", b"c", b"d", b"e", b"f"]


def test_damaged_bytes_are_refused_or_read_as_whole_postings():
    terms, rng = reader_of(bulk_index, formats.Positions(), 4)._terms, random.Random(0)
    table, refused = terms._tindex, 300
    for _ in range(300):
        files = [bytearray(table.dbfile.view[: table.endofdata]), bytearray(terms._postfile.view)]
        damaged = rng.choice(files)
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        blocks = BlockReader(*map(memoryview, files), (4, True, False))
        with suppress(ValueError, zlib.error):
            blocks.read_terms(table.startofdata, b"\0\0", 1000)
            tfs = blocks.tfs.drain(int)
            assert len(tfs) == len(blocks.docnums.drain(int)) == blocks.dfs.drain(int).sum()
            assert tfs.sum() == len(blocks.positions.drain(int))
            refused -= 1
    assert 30 < refused < 300
