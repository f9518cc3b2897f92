"""Sums over one segment's postings, as over a sparse matrix of terms by documents.

`numbers` chooses the terms, with -1 for one that the segment lacks. Whatever points past the end
of an array counts as that end, so damaged postings stay inside as long as no table is empty.
"""

import cython

Count = cython.fused_type(cython.uchar, cython.ushort, cython.uint)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _edge(
    starts: cython.const[cython.longlong][::1], number: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Where a term's postings start. Those of the term -1 both start and stop at 0."""
    return max(0, min(starts[number], end)) if 0 < number < starts.shape[0] else 0


@cython.infer_types(True)
def add_by_document(
    starts: cython.const[cython.longlong][::1],
    docnums: cython.const[cython.uint][::1],
    tfs: cython.const[Count][::1],
    numbers: cython.const[cython.int][:],
    by_tf: cython.const[cython.double][::1],
    by_term: cython.const[cython.double][::1],
    sums: cython.double[::1],
) -> None:
    """Add by_tf · by_term to the sum of each posting's document."""
    end, last, last_tf = min(len(docnums), len(tfs)), len(sums) - 1, len(by_tf) - 1
    with cython.nogil:
        for term in range(len(numbers)):
            number, factor = numbers[term], by_term[term]
            for at in range(_edge(starts, number, end), _edge(starts, number + 1, end)):
                sums[min(docnums[at], last)] += by_tf[min(tfs[at], last_tf)] * factor


@cython.infer_types(True)
def add_by_label(
    starts: cython.const[cython.longlong][::1],
    docnums: cython.const[cython.uint][::1],
    tfs: cython.const[Count][::1],
    numbers: cython.const[cython.int][:],
    by_tf: cython.const[cython.double][::1],
    by_document: cython.const[cython.float][::1],
    sole_labels: cython.const[cython.schar][::1],
    label_starts: cython.const[cython.int][::1],
    labels: cython.const[cython.int][::1],
    table: cython.double[:, ::1],
    totals: cython.double[::1],
) -> None:
    """Add by_tf · by_document to each term's total, and to its row for each of the labels."""
    end, last, last_tf = min(len(docnums), len(tfs)), len(by_document) - 1, len(by_tf) - 1
    with cython.nogil:
        for term in range(len(numbers)):
            number, total = numbers[term], totals[term]
            for at in range(_edge(starts, number, end), _edge(starts, number + 1, end)):
                docnum = min(docnums[at], last)
                weight = by_tf[min(tfs[at], last_tf)] * by_document[docnum]
                total += weight
                if sole_labels[docnum] >= 0:
                    table[term, sole_labels[docnum]] += weight
                else:
                    for own in range(label_starts[docnum], label_starts[docnum + 1]):
                        table[term, labels[own]] += weight
            totals[term] = total


@cython.infer_types(True)
def pick(
    starts: cython.const[cython.longlong][::1],
    docnums: cython.const[cython.uint][::1],
    tfs: cython.const[Count][::1],
    numbers: cython.const[cython.int][:],
    by_tf: cython.const[cython.double][::1],
    by_term: cython.const[cython.double][::1],
    by_document: cython.const[cython.float][::1],
    columns: cython.const[cython.int][::1],
    places: cython.int[:, ::1],
    entries: cython.float[::1],
) -> int:
    """List and count the entries of the documents that have a column, which -1 is not."""
    count: cython.Py_ssize_t = 0
    end, last, last_tf = min(len(docnums), len(tfs)), len(columns) - 1, len(by_tf) - 1
    with cython.nogil:
        for term in range(len(numbers)):
            number, factor = numbers[term], by_term[term]
            for at in range(_edge(starts, number, end), _edge(starts, number + 1, end)):
                docnum = min(docnums[at], last)
                if columns[docnum] >= 0 and count < entries.shape[0]:
                    places[0, count], places[1, count] = term, columns[docnum]
                    entries[count] = by_tf[min(tfs[at], last_tf)] * factor * by_document[docnum]
                    count += 1
    return count
