"""Runs the app under Granian, which can both cap connections and time out silent ones."""

import os
import socket
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from starlette.applications import Starlette

from whoosh_tfidf.checks import check_count, check_number
from whoosh_tfidf.collection.collection import Collection
from whoosh_tfidf.server.app import create_app, names_in
from whoosh_tfidf.server.hosts import is_loopback

MAX_CONNECTIONS = 768  # For each worker. Of the usual 1,024 open files, the index gets the rest.
MAX_SILENCE = 5  # Seconds in which a request's headers must arrive.
MAX_HEADERS = 65_536  # Bytes.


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
    make_app = partial(
        create_app,
        fields=names_in(fields),
        cors_origins=names_in(cors_origins),
        allowed_hosts=names_in(allowed_hosts) if is_loopback(host) else ["*"],
        **options,
    )
    with Collection.open(index_path) as collection:
        make_app(index=collection)  # A mistake shows here, once, and not in each worker.
    serve(partial(make_app, index=os.fspath(index_path)), host, port, workers)


def serve(make_app: Callable[[], Starlette], host: str, port: int, workers: int) -> None:
    address, port = _free_address(host, port)
    Granian(
        "whoosh-tfidf",
        address,
        port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        respawn_failed_workers=True,
        workers_kill_timeout=2 * MAX_SILENCE,
        backlog=2048,
        backpressure=MAX_CONNECTIONS,
        http1_settings=HTTP1Settings(MAX_SILENCE * 1000, max_buffer_size=MAX_HEADERS),
        log_access=False,  # It would record what people search for.
    ).serve(target_loader=make_app, wrap_loader=False)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Granian takes no host's name, and would share a port with an earlier server."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[:2]
    except OSError as error:
        cause = f"Cannot serve on {host}:{port}: {error.strerror}. Try another port or host."
        raise OSError(cause) from None
