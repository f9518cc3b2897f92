"""What a stage is, and what it is given."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Protocol

from whoosh_tfidf.arrays import Floats, Ints, Mask
from whoosh_tfidf.explanation import Explanation
from whoosh_tfidf.query.request import Request


class Walk(Protocol):
    """A query's keywords in some hits. Its tables have a row a keyword and a column a hit.

    The keywords of each field make a chain, in typed order.
    """

    idfs: list[float]
    has_next: list[bool]  # Whether the next keyword is in the same chain.

    @property
    def names(self) -> list[str]: ...

    def held(self) -> Mask: ...

    def transitions(self, first_gap: int, weights: Floats) -> Floats:
        """Sum `weights[gap - first_gap]` over every gap from a keyword to the next in its chain."""


class Hits(Protocol):
    """The best hits so far, best first."""

    request: Request
    docnums: Ints
    scores: Floats

    def documents(self) -> list[Mapping[str, Any]]:
        """Their stored fields or, in a collection, the documents as they were added."""

    def walks(self) -> Sequence[Walk]:
        """The keywords in these hits, for a few hits at a time if the query is very long."""


class Stage:
    """Gives new scores to the best `depth` hits. Subclass it and write `rescore`."""

    depth: int = 100
    needs_order: ClassVar[bool] = False  # If so, it runs only where two keywords make a chain.

    def rescore(self, hits: Hits) -> Sequence[float] | Floats:
        """A new score for each hit."""
        raise NotImplementedError(f"{type(self).__name__} must define rescore(self, hits).")

    def rescore_rest(self, hits: Hits, new_scores: Floats, rest: Floats) -> Floats:
        """Scores for the hits past `depth`, which keep their order and stay behind."""
        before, after = hits.scores[-1], new_scores.min()
        if after >= before:
            return rest
        return rest * (after / before) if after > 0 else rest - (before - after)

    def explain(self, hits: Hits, at: int | None, before: Explanation, score: float) -> Explanation:
        """How a hit got its new score. `at` is its index, or None if it is past `depth`."""
        return Explanation(score, f"score after {type(self).__name__}", (before,), "formula")
