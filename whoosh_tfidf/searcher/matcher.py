"""Finished matches behind Whoosh's matcher interface, for collectors and facets that step."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

from whoosh.matching import Matcher

from whoosh_tfidf.index.matches import Matches


class ArrayMatcher(Matcher):
    def __init__(
        self,
        matches: Matches,
        term: tuple[str, bytes] | None = None,
        terms: Callable[[], list["ArrayMatcher"]] = list,
        stock: Callable[[], Matcher] | None = None,
    ) -> None:
        """`terms` makes a matcher for each term, and `stock` makes Whoosh's, for spans."""
        self._arguments = matches, term, terms, stock
        self._docnums: list[int] = matches.docnums.tolist()
        self._scores: list[float] = matches.scores.tolist()
        self._at = 0
        self._children: list[ArrayMatcher] | None = None
        self._stock: Matcher | None = None

    def is_active(self) -> bool:
        return self._at < len(self._docnums)

    def id(self) -> int:
        return self._docnums[self._at]

    def score(self) -> float:
        return self._scores[self._at]

    def next(self) -> bool:
        self._move(self._at + 1)
        return False

    def skip_to(self, id: int) -> None:
        self._move(bisect_left(self._docnums, id, self._at))

    def reset(self) -> None:
        self._at, self._children, self._stock = 0, None, None

    def copy(self) -> "ArrayMatcher":
        twin = ArrayMatcher(*self._arguments)
        twin._at = self._at
        return twin

    def all_ids(self) -> Iterator[int]:
        # Stepping, so that a collector that iterates can still ask for the current score.
        while self.is_active():
            yield self.id()
            self.next()

    def term(self) -> tuple[str, bytes] | None:
        return self._arguments[1]

    def children(self) -> list["ArrayMatcher"]:
        if self._children is None:
            self._children = self._arguments[2]()
            self._move(self._at)
        return self._children

    def supports(self, astype: str) -> bool:
        return self._arguments[3] is not None and self._stock_here().supports(astype)

    def spans(self) -> list[Any]:
        return self._stock_here().spans()

    def value(self) -> bytes:
        return self._stock_here().value()

    def value_as(self, astype: str) -> Any:
        return self._stock_here().value_as(astype)

    def weight(self) -> float:
        return self._stock_here().weight()

    def _move(self, at: int) -> None:
        self._at = at
        if self._children and self.is_active():
            for child in self._children:
                child.skip_to(self.id())

    def _stock_here(self) -> Matcher:
        if self._stock is None:
            if (make := self._arguments[3]) is None:
                raise NotImplementedError("A facet can ask its matcher for ids and scores only.")
            self._stock = make()
        if self._stock.is_active() and self._stock.id() < self.id():
            self._stock.skip_to(self.id())
        return self._stock
