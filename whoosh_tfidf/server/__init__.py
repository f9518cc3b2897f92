"""Site search over HTTP: a read-only JSON API and a search page. It needs the `server` extra."""

from importlib.util import find_spec

if not all(map(find_spec, ["starlette", "granian", "jinja2"])):
    raise ModuleNotFoundError(
        'Serving needs the "server" extra. In the project\'s folder, run: pip install ".[server]"'
    )

from whoosh_tfidf.server.app import create_app
from whoosh_tfidf.server.running import run

__all__ = ["create_app", "run"]
