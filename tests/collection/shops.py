"""Random shops, random conditions on them, and what those mean in plain Python."""

import math
import operator
from datetime import UTC, date, datetime, timedelta, timezone

from whoosh_tfidf import Collection, Text

FIELDS = {
    "name": Text(weight=3),
    "tags": str,
    "price": float,
    "stock": int,
    "added": date,
    "seen": datetime,
    "sale": bool,
}
WORDS = "kettle kettles steel glass pot lid teapot copper the of handle spout".split()
VALUES = {
    "tags": ["", "a", "a\0", "ab", "b", "B", "é", "x y", "\0", "\ud800"],
    "price": [-math.inf, -1e300, -2.5, -5e-324, -0.0, 0, 0.1, 3, 2.0**53, 2**53 + 1, math.inf],
    "stock": [-(2**63), -(2**53) - 1, -(2**53), -1, 0, 1, 3, 2**53, 2**53 + 1, 2**64 - 1],
    "added": [date.min, date(999, 1, 1), date(1969, 12, 31), date(1970, 1, 1), date.max],
    "seen": [
        datetime.min,
        datetime(1969, 12, 31, 23, 59, 59, 999_999),
        datetime(2024, 1, 1, 12),
        datetime(2024, 1, 1, 14, tzinfo=timezone(timedelta(hours=2))),
        datetime(2024, 1, 1, 12, 0, 0, 1, UTC),
        datetime.max - timedelta(microseconds=1),
        datetime.max,
    ],
    "sale": [True, False],
    "category": ["home", "garden", "toys"],
    "id": [*map(str, range(40)), "\0"],
}
SINGLE = ("id", "price", "sale", "seen")
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def words(chance, most):
    return " ".join(chance.choices(WORDS, k=chance.randint(0, most)))


def product(chance):
    document = {"id": chance.choice(VALUES["id"])}
    for name in ("text", "title", "name"):
        if chance.random() < 0.8:
            document[name] = words(chance, 8 if name == "text" else 2)
    for name, values in VALUES.items():
        if name != "id" and chance.random() < 0.8:
            several = name not in SINGLE and chance.random() < 0.5
            some = chance.choices(values, k=chance.randint(0, 3))
            document[name] = some if several else chance.choice([None, *values])
    return document


def random_shop(chance, path, make=product):
    """A collection with a history, and its documents from the oldest to the newest."""
    shop, documents = Collection.create(path, fields=FIELDS), {}
    for size in (60, 12):
        with shop.batch() as batch:
            for document in (make(chance) for _ in range(size)):
                documents.pop(document["id"], None)
                documents[document["id"]] = document
                batch.add(document)
            batch.delete(documents.pop(chance.choice(list(documents)))["id"])
    id, price = chance.choice(list(documents)), chance.choice(VALUES["price"])
    shop.update(id, price=price)
    documents[id] = documents.pop(id) | {"price": price}
    return shop, list(documents.values())


def condition(chance, name, depth=0):
    values = VALUES[name] + [2.5, -0.5] * (name == "stock")
    some = chance.sample(values, chance.randint(0, len(values)))
    if chance.random() < 0.4 or depth > 1:
        return chance.choice([some, chance.choice(values)])
    makers = dict.fromkeys(COMPARISONS, lambda: chance.choice(values)) | {
        "all": lambda: some[:2],
        "not": lambda: condition(chance, name, depth + 1),
        "exists": lambda: chance.random() < 0.7,
    }
    return {key: makers[key]() for key in chance.sample(list(makers), chance.randint(1, 2))}


def random_where(chance):
    names = chance.sample(list(VALUES), chance.randint(0, 2))
    return {name: condition(chance, name) for name in names}


def values_in(given):
    items = given if isinstance(given, list) else [] if given is None else [given]
    return {x.replace(tzinfo=x.tzinfo or UTC) if isinstance(x, datetime) else x for x in items}


def holds(values, wanted):
    if not isinstance(wanted, dict):
        return bool(values & values_in(wanted))
    bounds = [(COMPARISONS[k], *values_in(v)) for k, v in wanted.items() if k in COMPARISONS]
    return (
        (not bounds or any(all(test(x, bound) for test, bound in bounds) for x in values))
        and values_in(wanted.get("all")) <= values
        and not holds(values, wanted.get("not", []))
        and wanted.get("exists", bool(values)) == bool(values)
    )


def passing(documents, where):
    return [d for d in documents if all(holds(values_in(d.get(n)), w) for n, w in where.items())]


def in_order(documents, sort):
    for given in reversed(sort):
        name, descending = given.lstrip("-"), given.startswith("-")
        first = max if descending else min
        keyed = [(values_in(document.get(name)), document) for document in documents]
        present = [(first(values), document) for values, document in keyed if values]
        present.sort(key=lambda pair: pair[0], reverse=descending)
        documents = [d for _, d in present] + [d for values, d in keyed if not values]
    return documents
