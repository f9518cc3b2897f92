import pytest
from starlette.testclient import TestClient

from tests.server.sites import DOCUMENTS
from whoosh_tfidf import Collection, create_app


@pytest.fixture(scope="session")
def collection(tmp_path_factory):
    """Shared, so no test may change it."""
    with Collection.create(tmp_path_factory.mktemp("site") / "index") as collection:
        collection.add(DOCUMENTS)
        yield collection


@pytest.fixture(scope="session")
def client(collection):
    with TestClient(create_app(collection)) as client:
        yield client


@pytest.fixture
def own_collection(tmp_path):
    with Collection.create(tmp_path / "index") as collection:
        collection.add(DOCUMENTS)
        yield collection
