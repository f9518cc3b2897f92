"""Fits a schema's Chinese analyzers to an index that another version of OpenCC may have made."""

from collections.abc import Iterable

from whoosh.fields import FieldType, Schema

from whoosh_tfidf.analysis.analyzers import ChineseAnalyzer, settled_chinese
from whoosh_tfidf.analysis.variants import folded_formerly
from whoosh_tfidf.segments.segment import Segment


def settle_spelling(schema: Schema, segments: Iterable[Segment]) -> None:
    """Changes the schema in place. Once that is committed, the segments are not read again."""
    fields = [field for _, field in schema.items()]
    fields += [field for _, field in schema._dyn_fields.values()]
    if not (unsettled := [field for field in fields if _is_unsettled(field)]):
        return
    texts = [
        segment.postings(name).terms.text.tobytes()
        for segment in segments
        for name in segment.indexed_fields()
        if name in schema and _is_unsettled(schema[name])
    ]
    former = folded_formerly(lambda character: any(character.encode() in text for text in texts))
    for field in unsettled:
        if isinstance(field.analyzer, ChineseAnalyzer):
            field.analyzer = settled_chinese(former)
        else:
            field.analyzer.items[0] = settled_chinese(former)


def _is_unsettled(field: FieldType) -> bool:
    tokenizer = getattr(field.analyzer, "items", [field.analyzer])[0]
    return isinstance(tokenizer, ChineseAnalyzer) and tokenizer.former is None
