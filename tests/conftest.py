import tempfile

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("seeded"), derandomize=False, max_examples=1000
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _private_temporary_folder(tmp_path_factory):
    """Whoosh's writers for indexes in RAM all use one folder, which parallel runs would share."""
    tempfile.tempdir = str(tmp_path_factory.mktemp("whoosh"))
