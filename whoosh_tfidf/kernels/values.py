# cython: infer_types=True, boundscheck=True, show_performance_hints=False
"""Each document's values, as a run of codes."""

import cython


def file_by_document(
    posting_starts: cython.const[cython.longlong][::1],
    docnums: cython.const[cython.uint][::1],
    term_codes: cython.const[cython.longlong][::1],
    cursors: cython.int[::1],
    codes: cython.int[::1],
) -> None:
    """Write the code of each posting's term at its document's cursor, which then moves on."""
    with cython.nogil:
        for term in range(len(term_codes)):
            for at in range(posting_starts[term], posting_starts[term + 1]):
                codes[cursors[docnums[at]]] = term_codes[term]
                cursors[docnums[at]] += 1


def count_codes(
    starts: cython.const[cython.int][::1],
    codes: cython.const[cython.int][::1],
    docnums: cython.const[cython.longlong][::1],
    counts: cython.longlong[::1],
) -> None:
    for row in range(len(docnums)):
        for at in range(starts[docnums[row]], starts[docnums[row] + 1]):
            counts[codes[at]] += 1
