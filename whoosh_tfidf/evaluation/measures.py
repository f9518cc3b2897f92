"""The measures of ir-measures, by the labels that users give them."""

import ast
import re
from collections.abc import Iterable, Sequence
from typing import Any

from whoosh_tfidf.errors import InputError
from whoosh_tfidf.evaluation.runs import Run

MEASURES = ("nDCG@10", "MAP", "MRR", "R@100")
_LABEL = re.compile(r"(?P<name>\w+)(?:\((?P<settings>.*)\))?(?:@(?P<cutoff>.+))?")


class Measures:
    def __init__(self, labels: Sequence[str], grades: dict[str, dict[str, int]]) -> None:
        try:
            import ir_measures
        except ModuleNotFoundError:
            raise ModuleNotFoundError(
                'Evaluation needs the "eval" extra. '
                'In the project\'s folder, run: pip install ".[eval]"'
            ) from None
        self._queries = list(grades)
        self._measures = {label: _parse(label, ir_measures) for label in labels}
        self._evaluator = ir_measures.evaluator(set(self._measures.values()), grades)

    def per_query(self, run: Run) -> dict[str, dict[str, float]]:
        found = self._evaluator.iter_calc({id: hits for id, hits in run.items() if hits})
        values = {(metric.measure, metric.query_id): metric.value for metric in found}
        return {
            label: {id: float(values.get((measure, id), 0)) for id in self._queries}
            for label, measure in self._measures.items()
        }

    def overall(self, label: str, values: Iterable[float]) -> float:
        """The mean, or the sum for a count such as NumRet."""
        aggregator = self._measures[label].aggregator()
        for value in values:
            aggregator.add(value)
        return aggregator.result()


def _parse(label: str, ir_measures: Any) -> Any:
    """Stands in for `ir_measures.parse_measure`, which fails on Python 3.14."""
    try:
        if parts := _LABEL.fullmatch(label.replace(" ", "")):
            call: Any = ast.parse(f"measure({parts['settings'] or ''})", mode="eval").body
            settings = {given.arg: ast.literal_eval(given.value) for given in call.keywords}
            measure = ir_measures.measures.registry[parts["name"]](**settings)
            if parts["cutoff"]:
                measure @= ast.literal_eval(parts["cutoff"])
            # trec_eval ends the process on a cutoff of 0.
            is_sound = not call.args and measure.params.get("cutoff", 1) > 0
            if is_sound and ir_measures.DefaultPipeline.supports(measure):
                return measure
    except (SyntaxError, ValueError, KeyError, TypeError, AttributeError, AssertionError):
        pass
    raise InputError(f"No measure {label!r}. Some are {', '.join(MEASURES)}, P@5 and Bpref.")
