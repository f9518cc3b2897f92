"""What the user is told when a command fails, and the exit statuses."""

import errno

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def describe(error: Exception) -> str:
    from whoosh.index import LockError

    from whoosh_tfidf.errors import InputError, UnknownDocumentError

    if isinstance(error, LockError):
        return "Another program is writing to this index. Try again when it has finished."
    if isinstance(error, MemoryError):
        return "Out of memory. Split the input, or close other programs."
    if isinstance(error, OSError):
        if not error.strerror:
            return str(error)
        place = f"{error.filename}: " if error.filename else ""
        cure = " Free some space, and run it again." if error.errno == errno.ENOSPC else ""
        return f"{place}{error.strerror}.{cure}"
    if isinstance(error, UnknownDocumentError):
        return f"{error} Use an id as `search` shows it, and put quotes around several words."
    if isinstance(error, InputError | ImportError):
        return str(error)
    return (
        f"The index is damaged, or this is a bug ({type(error).__name__}: {str(error)[:200]}). "
        "`whoosh-tfidf info INDEX --check` mends its caches; a damaged index must be restored "
        "or made again. Set WHOOSH_TFIDF_TRACEBACK=1 to see where it failed."
    )
