from itertools import count

import pytest

from whoosh_tfidf import Collection

NEWS = [
    ("The striker scored two goals in the football match", "sport"),
    ("Goals and penalties decided the football final", "sport"),
    ("The coach praised the players after the match", "sport"),
    ("Companies reported rising profits and shares", "business"),
    ("Shares fell as companies cut their profits in 2024", "business"),
    ("Baking bread needs flour, water and an oven", "food"),
]


@pytest.fixture(scope="session")
def make(tmp_path_factory):
    """Builds a collection of (text, category) rows, whose ids count from 0."""
    folder, names = tmp_path_factory.mktemp("mining"), count()

    def make(rows, language="en", commits=1):
        site = Collection.create(folder / str(next(names)), language)
        documents = [{"id": n, "text": t, "category": c} for n, (t, c) in enumerate(rows)]
        for part in range(commits):
            site.add(documents[len(rows) * part // commits : len(rows) * (part + 1) // commits])
        return site

    return make


@pytest.fixture(scope="session")
def news(make):
    return make(NEWS)
