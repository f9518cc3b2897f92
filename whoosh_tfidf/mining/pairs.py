"""How often one term directly follows another in each category, from the index's positions."""

import numpy as np

from whoosh_tfidf.arrays import (
    NO_FLOATS,
    NO_INTS,
    Floats,
    Ints,
    locate,
    run_heads,
    slabs,
    spread,
    starts_of,
)
from whoosh_tfidf.index.term_set import TermSet
from whoosh_tfidf.mining.corpus import Corpus
from whoosh_tfidf.mining.texts import tally

_SLAB = 1 << 20  # Occurrences joined at a time.


def pair_shares(corpus: Corpus, terms: TermSet, wanted: Ints) -> tuple[Ints, Ints, Floats]:
    """For each wanted pair and category that meet, in order: both, and the category's share.

    `wanted` ascends, and holds each pair as first * len(terms) + second.
    """
    if not len(wanted):
        return NO_INTS, NO_INTS, NO_FLOATS
    labels, count = corpus.labels, len(terms)
    width = len(labels.names)
    # All documents laid end to end, with an empty slot after each so that no pair spans two.
    firsts = starts_of(corpus.field.length.astype(np.int64) + 1)
    occurrences = _occurrences(corpus, terms, firsts)
    bounds = occurrences.searchsorted(firsts * count)
    cells = [NO_INTS]
    for start, stop in slabs(bounds, _SLAB):
        slots, term = np.divmod(occurrences[bounds[start] : bounds[stop]], count)
        before, after = _neighbours(slots)
        docnums = np.arange(start, stop).repeat(np.diff(bounds[start : stop + 1]))
        rows, label = labels.of(docnums[before])
        # Sorted first, as searching for keys in order is many times faster.
        keys = np.sort((term[before[rows]] * count + term[after[rows]]) * width + label)
        pair, found = locate(wanted, keys // width)
        cells.append(pair * width + keys[found] % width)
    keys, counts = tally(np.concatenate(cells))
    pair, label = np.divmod(keys, width)
    return pair, label, counts / np.bincount(pair, counts)[pair]


def _occurrences(corpus: Corpus, terms: TermSet, firsts: Ints) -> Ints:
    """slot * len(terms) + term, in order."""
    found = []
    for start, stop in slabs(starts_of(corpus.field.posting_counts(terms)), _SLAB):
        places, owners = corpus.field.occurrences(terms.subset(slice(start, stop)))
        found.append((firsts[places >> 32] + (places & 0xFFFFFFFF)) * len(terms) + owners + start)
    occurrences = np.concatenate(found)
    occurrences.sort()
    return occurrences


def _neighbours(slots: Ints) -> tuple[Ints, Ints]:
    """Every two indexes whose slots follow each other. A word and its parts share a slot."""
    heads = run_heads(slots).nonzero()[0]
    sizes = np.diff(heads, append=len(slots))
    following = np.zeros(len(heads), np.intp)
    following[:-1] = sizes[1:] * (np.diff(slots[heads]) == 1)
    counts = following.repeat(sizes)
    return np.arange(len(slots)).repeat(counts), spread((heads + sizes).repeat(sizes), counts)
