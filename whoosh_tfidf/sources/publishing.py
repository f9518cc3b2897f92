"""Whether a page is meant for the public. What a site keeps back, its search must too."""

import re
from collections.abc import Mapping
from typing import Any

from whoosh_tfidf.sources.errors import Cause, Withheld

_NO = {"false", "no", "off", "n", "f", "0"}
# The look-behinds spare `max-image-preview:none`.
_NOINDEX = re.compile(r"\bnoindex\b|(?<!:)(?<!: )\bnone\b")


def check_public(fields: Mapping[str, Any]) -> None:
    for key, given in fields.items():
        name, value = key.lower(), "" if given is None else str(given).strip().lower()
        # `published` may well hold a date, but only a clear no takes `draft` back.
        is_set = value and value not in _NO
        if (name == "draft" and is_set) or (name == "published" and value in _NO):
            raise Withheld(Cause.DRAFT)
        if (name == "noindex" and is_set) or (name == "robots" and _NOINDEX.search(value)):
            raise Withheld(Cause.NOINDEX)
