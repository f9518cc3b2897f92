# cython: show_performance_hints=False
"""Merges the sorted terms of several segments."""

import cython


@cython.boundscheck(True)
@cython.infer_types(True)
def number_terms(
    text: cython.const[cython.uchar][::1],
    starts: cython.const[cython.longlong][::1],
    cursors: cython.longlong[::1],
    stops: cython.const[cython.longlong][::1],
    least: cython.longlong[::1],
    columns: cython.longlong[::1],
) -> None:
    """Give each term its column: its rank among the distinct terms of all runs.

    Each run of terms is sorted, and goes from its cursor to its stop. `least` is working space.
    """
    column: cython.longlong = 0
    ties: cython.Py_ssize_t
    with cython.nogil:
        while True:
            ties = 0
            for run in range(len(cursors)):
                if cursors[run] < stops[run]:
                    order = _compare(text, starts, cursors[run], cursors[least[0]]) if ties else 0
                    if order < 0:
                        ties = 0
                    if order <= 0:
                        least[ties] = run
                        ties += 1
            if not ties:
                break
            for tie in range(ties):
                columns[cursors[least[tie]]] = column
                cursors[least[tie]] += 1
            column += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.boundscheck(True)
@cython.infer_types(True)
def _compare(
    text: cython.const[cython.uchar][::1],
    starts: cython.const[cython.longlong][::1],
    a: cython.longlong,
    b: cython.longlong,
) -> cython.longlong:
    """Negative if term a sorts before term b, and 0 if they are equal."""
    size_a, size_b = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
    for at in range(min(size_a, size_b)):
        if text[starts[a] + at] != text[starts[b] + at]:
            return text[starts[a] + at] - text[starts[b] + at]
    return size_a - size_b
