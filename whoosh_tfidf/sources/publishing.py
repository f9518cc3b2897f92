"""Whether a page is meant for the public. What a site keeps back, its search must too."""

import re
from collections.abc import Mapping
from typing import Any

from whoosh_tfidf.sources.errors import Cause, Withheld

_NO = {"false", "no", "off", "n", "f", "0"}
_UNSET = {"", "none"}


def check_front_matter(fields: Mapping[str, Any]) -> None:
    for key, given in fields.items():
        name, value = key.lower(), str(given).strip().lower()
        # `published` may well hold a date, but only a clear no takes `draft` back.
        is_set = value not in _NO | _UNSET
        if (name == "draft" and is_set) or (name == "published" and value in _NO):
            raise Withheld(Cause.DRAFT)
        if name == "noindex" and is_set:
            raise Withheld(Cause.NOINDEX)
        if name == "robots" and given:
            check_robots(value)


def check_robots(rules: str) -> None:
    # The look-behind spares `max-image-preview:none`.
    if re.search(r"\bnoindex\b|(?<!:)(?<!: )\bnone\b", rules, re.IGNORECASE):
        raise Withheld(Cause.NOINDEX)
