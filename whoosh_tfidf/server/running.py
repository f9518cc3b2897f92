"""Runs the app under uvicorn."""

import json
import os
from collections.abc import Iterable
from typing import Any

import uvicorn
from starlette.applications import Starlette

from whoosh_tfidf.checks import check_count, check_number
from whoosh_tfidf.server.app import create_app, names_in
from whoosh_tfidf.server.hosts import is_loopback

_SETTINGS = "WHOOSH_TFIDF_SERVE"  # Workers are new processes, and inherit only the environment.


def run(
    index_path: str | os.PathLike[str],
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    fields: Iterable[str] = (),
    cors_origins: Iterable[str] = (),
    *,
    allowed_hosts: Iterable[str] = (),
    **options: Any,
) -> None:
    """Serve a collection until interrupted. Further options go to `create_app`."""
    check_count("workers", workers)
    check_count("port", port, 0)
    check_number("port", port, 0, 65535)
    settings: dict[str, Any] = options | {
        "index": os.fspath(index_path),
        "fields": names_in(fields),
        "cors_origins": names_in(cors_origins),
        "allowed_hosts": names_in(allowed_hosts) if is_loopback(host) else ["*"],
    }
    app: Any = create_app(**settings)  # A mistake shows here, once, and not in each worker.
    if workers > 1:
        os.environ[_SETTINGS] = json.dumps(settings)
        app = f"{__name__}:{worker_app.__name__}"
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=workers,
        factory=workers > 1,
        access_log=False,  # It would record what people search for.
        server_header=False,
        ws="none",
    )


def worker_app() -> Starlette:
    return create_app(**json.loads(os.environ[_SETTINGS]))
