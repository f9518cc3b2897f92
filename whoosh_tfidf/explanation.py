"""Why a document has its score."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Explanation:
    """A value and what it is made of.

    `operation` says how: the sum or product of the details, or a formula that they feed.
    """

    value: float
    description: str
    details: tuple[Explanation, ...] = ()
    operation: Literal["sum", "product", "formula"] | None = None

    @classmethod
    def sum(cls, description: str, parts: Iterable[Explanation]) -> Explanation:
        details = tuple(parts)
        return cls(math.fsum(part.value for part in details), description, details, "sum")

    def times(self, factor: float, name: str, description: str | None = None) -> Explanation:
        if factor == 1 and description is None:
            return self
        details = self, Explanation(float(factor), name)
        return Explanation(
            self.value * float(factor), description or f"with {name}", details, "product"
        )

    def as_dict(self) -> dict[str, Any]:
        """Plain values only, ready for JSON."""
        return {
            "value": self.value,
            "description": self.description,
            "operation": self.operation,
            "details": [detail.as_dict() for detail in self.details],
        }

    def __str__(self) -> str:
        ending = {"sum": ", the sum of:", "product": ", the product of:", "formula": ", from:"}
        head = f"{self.value:.6g}  {self.description}"
        if self.details:
            head += ending.get(self.operation or "", "")
        lines = (line for detail in self.details for line in str(detail).split("\n"))
        return "\n  ".join([head, *lines])
