"""The rows of both small apps, and the reference's ranking of them."""

import pytest

from tests.reference import Document, Reference, ranked

RECIPES = dict(
    enumerate(
        [
            ("bread flour flour flour", "food"),
            ("bread bread flour", "food"),
            ("flour water salt bread", "food"),
            ("guitar string bread string", "music"),
            ("string convert", "code"),
            ("convert string", "code"),
            *((f"soup {'leek ' * (2 + number * 7 % 23)}", "food") for number in range(23)),
        ],
        start=1,
    )
)


def expected(model, word, rows=RECIPES):
    """(key, score), best first."""
    documents = {
        key: Document({"body": text.split()}, [kind]) for key, (text, kind) in rows.items()
    }
    scores = Reference(documents).weights(model, "body", word)
    return [(key, pytest.approx(score, rel=1e-5)) for key, score in ranked(scores)]


def expected_keys(model, word, rows=RECIPES):
    return [key for key, _ in expected(model, word, rows)]
