import json
from pathlib import Path

import pytest

from whoosh_tfidf.sources import ReadOptions, Update, read

DOCS = {"docs/a.txt": "a", "docs/guide/b.txt": "b"}


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def documents(name, content, **options):
    return [document for document, _ in read([write(name, content)], ReadOptions(**options))]


def link(name, target):
    try:
        Path(name).symlink_to(target)
    except OSError:
        pytest.skip("links need a privilege on Windows")


class Index:
    """A dict that follows each run as a real index would."""

    def __init__(self, path="site.index"):
        self.path, self.manifest, self.documents = path, None, {}

    def run(self, *sources, **keywords):
        update = Update(sources, self.path, self.manifest, present=self.documents, **keywords)
        self.documents |= {document["id"]: document for document in update.documents()}
        outcome = update.outcome()
        for id in outcome.deleted:
            del self.documents[id]
        self.manifest = json.loads(json.dumps(outcome.manifest))
        return outcome

    @property
    def texts(self):
        return {id: document["text"] for id, document in self.documents.items()}
