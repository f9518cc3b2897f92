"""Ranks the categories for texts, by either method."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from whoosh_tfidf.arrays import slabs, starts_of
from whoosh_tfidf.checks import check_choice
from whoosh_tfidf.kernels.scoring import falling
from whoosh_tfidf.mining.corpus import Corpus, check_text
from whoosh_tfidf.mining.texts import Texts

_CHARACTERS = 8_000_000  # Of texts that share one pass over their terms' postings.


def classify(
    corpus: Corpus, texts: Iterable[str], method: str | None = None
) -> list[list[tuple[str, float]]]:
    """For each text, every (category, score), best first. A text's scores add up to 1."""
    # They load scipy, which takes longer than the other kinds of mining do.
    from whoosh_tfidf.mining.markov_classifier import MarkovClassifier
    from whoosh_tfidf.mining.ridge_classifier import RidgeClassifier

    check_choice("method", "ridge" if method is None else method, "ridge", "markov")
    classifier: Any = MarkovClassifier if method == "markov" else RidgeClassifier
    if isinstance(texts, str):
        raise TypeError("Expected a list of texts, not one string. For one text, use classify().")
    texts = list(map(check_text, texts))
    corpus.check_labelled()
    labels = corpus.labels
    ranked: list[list[tuple[str, float]]] = []
    names = np.array(labels.names, object)
    for start, stop in slabs(starts_of([len(text) + 1 for text in texts]), _CHARACTERS):
        scores = corpus.derived(classifier).scores(Texts(corpus, texts[start:stop]))
        scores[~scores.any(1)] = labels.sizes
        scores /= scores.sum(1, keepdims=True)
        order = falling(scores).argsort(1, kind="stable")
        best_first = np.minimum.accumulate(np.take_along_axis(scores, order, 1), 1)
        ranked += map(list, map(zip, names[order].tolist(), best_first.tolist()))
    return ranked
