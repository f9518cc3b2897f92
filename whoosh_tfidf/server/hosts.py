"""Keeps other web sites from reading a server on loopback.

A site can point its own name at 127.0.0.1 (DNS rebinding). The browser then sends that name with
the port that we listen on. A reverse proxy sends our own address, or the site's name with the
port of the proxy. Headers such as X-Forwarded-For prove nothing, since a script can set them.
"""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_HOST = re.compile(r"\[?(?P<name>.*?)\.?\]?(?::(?P<port>[0-9]{1,5}))?", re.DOTALL)


class HostGuard:
    def __init__(self, app: ASGIApp, allowed_hosts: Iterable[str]) -> None:
        self._app, self._allowed = app, {name.lower() for name in allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and self._is_rebound(scope):
            message = (
                "This server is on loopback, and the Host header names another site. Use"
                " localhost, or add that name to the allowed hosts."
            )
            app = JSONResponse({"error": message, "parameter": None}, 421)
        await app(scope, receive, send)

    def _is_rebound(self, scope: Scope) -> bool:
        address, port = scope.get("server") or ("", None)
        # The app that mounts this one decides which names it answers to.
        mounted = scope.get("root_path") or "app_root_path" in scope
        if mounted or "*" in self._allowed or not is_loopback(address):
            return False
        host = _HOST.fullmatch(Headers(scope=scope).get("host", address).lower())
        assert host  # Any text matches.
        name = host["name"]
        port = int(port or 0)  # Granian gives it as text.
        direct = int(host["port"]) == port if host["port"] else port in (80, 443)
        return direct and not (name in self._allowed or is_loopback(name) or _is_address(name))


def is_loopback(host: str) -> bool:
    if _is_address(host):
        return ip_address(host).is_loopback
    return f".{host}".lower().endswith(".localhost")


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
