"""Models and re-rankers by name."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import TypeAlias

from whoosh.scoring import WeightingModel

from whoosh_tfidf.checks import check_count
from whoosh_tfidf.errors import InputError
from whoosh_tfidf.searcher.rerankers import MarkovReranker, SmoothedMarkovReranker
from whoosh_tfidf.stages.stage import Stage
from whoosh_tfidf.weighting import (
    BlendedTfIdf,
    Bm25,
    ClassTfIdf,
    CosineTfIdf,
    LengthTfIdf,
    MaxTfIdf,
    TfIdfIg,
)


class Default(Enum):
    """Tells "not given" from None, which turns re-ranking off."""

    DEFAULT = "default"


DEFAULT = Default.DEFAULT
RankingChoice: TypeAlias = WeightingModel | type[WeightingModel] | str | None
RerankerChoice = Stage | str | Sequence[Stage | str] | Default | None

# Each takes the name of the category field.
_MODELS: dict[str, Callable[[str], WeightingModel]] = {
    "blended": lambda _: BlendedTfIdf(),
    "bm25": lambda _: Bm25(),
    "max": lambda _: MaxTfIdf(),
    "length": lambda _: LengthTfIdf(),
    "cosine": lambda _: CosineTfIdf(),
    "ig": TfIdfIg,
    "ig-ratio": lambda field: TfIdfIg(field, gain="ratio"),
    "ig-cosine": lambda field: TfIdfIg(field, normalize="cosine"),
    "class": ClassTfIdf,
}
_RERANKERS: dict[str, tuple[Stage, ...]] = {
    "smoothed": (SmoothedMarkovReranker(),),
    "markov": (MarkovReranker(),),
    "none": (),
}
_DEFAULT_MODEL = BlendedTfIdf()

MODELS = tuple(_MODELS)
RERANKERS = tuple(_RERANKERS)


def resolve(
    ranking: RankingChoice = None,
    reranker: RerankerChoice = DEFAULT,
    category_field: str = "category",
) -> tuple[WeightingModel, tuple[Stage, ...]]:
    """The model and the stages for objects or names, such as "bm25" or "max+markov".

    None and "default" are "blended+smoothed". Any other model runs alone unless a re-ranker is
    named too, and `reranker` overrides one that `ranking` names.
    """
    if ranking is None:
        return _DEFAULT_MODEL, _RERANKERS["smoothed"] if reranker is DEFAULT else _stages(reranker)
    if isinstance(ranking, str):
        # A plus sign that is not escaped in a URL arrives as a space.
        name, *named = ranking.lower().replace("+", " ").split(maxsplit=1) or ["default"]
        if named and reranker is DEFAULT:
            reranker = named[0]
        if name == "default":
            return resolve(None, reranker)
        if name not in _MODELS:
            raise InputError(
                f"Unknown ranking {ranking!r}. Use one of: {', '.join(MODELS)};"
                " or one with a re-ranker, such as max+markov."
            )
        ranking = _MODELS[name](category_field)
    elif isinstance(ranking, type) and issubclass(ranking, WeightingModel):
        ranking = ranking()
    if not isinstance(ranking, WeightingModel):
        raise InputError(f"The ranking must be a name or a model such as Bm25(), not {ranking!r}.")
    return ranking, () if reranker is DEFAULT else _stages(reranker)


def _stages(choice: object) -> tuple[Stage, ...]:
    if choice is None:
        return ()
    if isinstance(choice, list | tuple):
        return tuple(stage for part in choice for stage in _stages(part))
    if isinstance(choice, str) and (name := choice.strip().lower()) in _RERANKERS:
        return _RERANKERS[name]
    if not isinstance(choice, Stage):
        raise InputError(f"Unknown re-ranker {choice!r}. Use a Stage, or: {', '.join(RERANKERS)}.")
    check_count("A stage's depth", choice.depth)
    return (choice,)
