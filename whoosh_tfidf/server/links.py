"""Documents' urls as links that are safe to follow."""

import re
from urllib.parse import urljoin

from whoosh_tfidf.errors import InputError

_SCHEMES = {"http", "https", "ftp", "mailto"}
# A browser drops these before it reads a url's scheme, so "java\nscript:" would run.
_UNSEEN = re.compile(r"^[\x00-\x20]+|[\t\n\r]")
_SCHEME = re.compile(r"([^/?#:]*):")


def link_to(url: object, base_url: str = "") -> str | None:
    """None unless the url is relative or has a harmless scheme."""
    if not isinstance(url, str) or not (url := _UNSEEN.sub("", url)):
        return None
    if (scheme := _SCHEME.match(url)) and scheme[1].lower() not in _SCHEMES:
        return None
    try:
        return urljoin(base_url, url)
    except ValueError:
        return None


def checked_base(base_url: str | None) -> str:
    """It names a folder, with or without its last slash."""
    if not base_url:
        return ""
    if not re.match(r"https?://[^/]|/", base_url) or link_to(base_url, "/") is None:
        raise InputError(f"base_url must start with http://, https:// or /, not {base_url!r}.")
    return base_url.removesuffix("/") + "/"
