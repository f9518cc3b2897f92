from itertools import count

import pytest

from whoosh_tfidf import Collection


@pytest.fixture
def make(tmp_path):
    """Makes a collection of documents, or of texts with the ids "0", "1" and so on."""
    numbers, opened = count(), []

    def make(*documents, language="en", fields=None):
        collection = Collection.create(tmp_path / f"index{next(numbers)}", language, fields=fields)
        opened.append(collection)
        collection.add(
            {"id": at} | ({"text": d} if isinstance(d, str) else d)
            for at, d in enumerate(documents)
        )
        return collection

    yield make
    for collection in opened:
        collection.close()
