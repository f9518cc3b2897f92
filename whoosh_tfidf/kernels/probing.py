"""The hash tables of Whoosh's term index."""

import cython


def fill_slots(
    hashes: cython.uint[::1], table_starts: cython.longlong[::1], slots: cython.longlong[::1]
) -> None:
    """Put each hash's number in the slot that linear probing gives it. An empty slot holds -1.

    A hash's remainder chooses its table, and each table must have room for all of its hashes.
    """
    tables: cython.Py_ssize_t = len(table_starts) - 1
    number: cython.Py_ssize_t
    with cython.nogil:
        for number in range(len(hashes)):
            start: cython.longlong = table_starts[hashes[number] % tables]
            width: cython.longlong = table_starts[hashes[number] % tables + 1] - start
            slot: cython.longlong = hashes[number] // tables % width
            while slots[start + slot] >= 0:
                slot = (slot + 1) % width
            slots[start + slot] = number
