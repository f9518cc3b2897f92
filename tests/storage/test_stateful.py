"""Any sequence of changes, by either writer, scores as the reference does."""

import dataclasses
import tempfile

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from whoosh import index

from tests.indexes import assert_same_hits, documents, schema, whoosh_fields
from tests.reference import Reference, ranked
from tests.strategies import any_of, models, queries, rerankers, texts
from whoosh_tfidf import MaxTfIdf, bulk_writer, open_searcher, release

keys = st.sampled_from("abcdefghij")
writers = st.sampled_from([bulk_writer, lambda ix: ix.writer()])


class ChangingIndex(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.ix = index.create_in(self.folder.name, schema())
        self.documents = {}

    def teardown(self):
        release(self.ix)
        self.folder.cleanup()

    @rule(
        opener=writers,
        batch=st.dictionaries(keys, documents, min_size=1, max_size=5),
        merge=st.booleans(),
    )
    def add_or_update(self, opener, batch, merge):
        writer = opener(self.ix)
        for key, document in batch.items():
            self.documents[key] = dataclasses.replace(document, key=key)
            writer.update_document(**whoosh_fields(self.documents[key]))
        writer.commit(merge=merge)

    @rule(opener=writers, key=keys)
    def delete(self, opener, key):
        with opener(self.ix) as writer:
            writer.delete_by_term("key", key)
        self.documents.pop(key, None)

    @rule(opener=writers, key=keys)
    def cancel(self, opener, key):
        writer = opener(self.ix)
        writer.update_document(key=key, body="aa aa")
        writer.cancel()

    @rule(opener=writers)
    def merge(self, opener):
        opener(self.ix).commit(optimize=True)

    @rule()
    def reopen(self):
        release(self.ix)
        self.ix = index.open_dir(self.folder.name)

    @rule(model=models, reranker=rerankers, tree=queries | texts.map(any_of))
    def search(self, model, reranker, tree):
        with open_searcher(self.ix, model, reranker) as searcher:
            reference = self.reference(searcher)
            expected = reference.rerank(reranker, tree, ranked(reference.scores(model, tree)))
            assert_same_hits(searcher.search(tree, limit=None).items(), expected)

    @invariant()
    def stock_whoosh_finds_every_document(self):
        with self.ix.searcher(weighting=MaxTfIdf()) as searcher:
            expected = self.reference(searcher).scores(MaxTfIdf(), any_of(["aa"]))
            assert_same_hits(
                sorted(searcher.search(any_of(["aa"])).items()), sorted(expected.items())
            )

    def reference(self, searcher):
        numbered = {docnum: stored["key"] for docnum, stored in searcher.iter_docs()}
        assert sorted(numbered.values()) == sorted(self.documents)
        return Reference({docnum: self.documents[key] for docnum, key in numbered.items()})


TestChangingIndex = ChangingIndex.TestCase
TestChangingIndex.settings = settings(stateful_step_count=20)
