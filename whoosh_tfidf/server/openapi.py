"""The API's description of itself, with the fields that it exposes today."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from whoosh_tfidf.server.parameters import MAX_LIMIT, MAX_OFFSET, MAX_QUERY, MAX_REPEATS, Parameters
from whoosh_tfidf.server.site import Site
from whoosh_tfidf.sources.conditions import FORMS


def description(site: Site, given: Parameters) -> dict[str, Any]:
    document, fields = json.loads(_template()), site.collection.snapshot().fields
    document["info"]["title"] = site.title
    parameters = document["components"]["parameters"]
    schemas = {name: parameter["schema"] for name, parameter in parameters.items()}
    schemas["q"]["maxLength"] = MAX_QUERY
    schemas["limit"]["maximum"] = MAX_LIMIT
    schemas["offset"]["maximum"] = MAX_OFFSET
    for name, most in MAX_REPEATS.items():
        schemas[name]["maxItems"] = most
    sortable = [*fields.valued, *fields.sorted_texts]
    schemas["sort"]["items"]["enum"] = [sign + name for name in sortable for sign in ("", "-")]
    schemas["facet"]["items"]["enum"] = list(fields.valued)
    typed = (f"{name} ({field.kind.description})" for name, field in fields.valued.items())
    parameters["where"]["description"] = (
        f"Each is `{FORMS}`. All must hold, but several `=` on one field give a choice."
        f" The fields are: {'; '.join(typed)}."
    )
    return document


@cache
def _template() -> str:
    """As JSON, which is much quicker to read again."""
    import yaml

    return json.dumps(yaml.safe_load(files(__package__).joinpath("openapi.yaml").read_bytes()))
