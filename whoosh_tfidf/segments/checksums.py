"""The seal that ends each file that we write, and the error for a damaged file.

Whoosh's tables of contents and compound files end with a pickle, and it reads no further.
"""

import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from whoosh_tfidf.errors import FormatError, InputError

_SEAL = b"%08x\n"  # The CRC-32 of what precedes it.
_SEAL_SIZE = len(_SEAL % 0)


def sealed(data: bytes) -> bytes:
    return data + _SEAL % zlib.crc32(data)


def is_sealed(data: bytes) -> bool:
    return not data.endswith(pickle.STOP)


def unsealed(data: bytes, name: str) -> bytes:
    content = data[:-_SEAL_SIZE]
    if sealed(content) != data:
        raise damaged(name)
    return content


def damaged(name: str, cause: str = "it fails its checksum") -> FormatError:
    return FormatError(
        f"The index file {name} is damaged: {cause}. Restore the index from a copy, or index again."
    )


@contextmanager
def loss_reported() -> Iterator[None]:
    """For opening files that a commit names."""
    try:
        yield
    except FileNotFoundError as error:
        raise damaged(error.filename, "it is gone") from None


@contextmanager
def damage_reported(name: str, *sound: type[Exception]) -> Iterator[None]:
    """Bytes that no checksum vouches for can raise anything. The `sound` errors are no damage."""
    try:
        yield
    except Exception as error:
        if isinstance(error, (InputError, OSError, *sound)):
            raise
        raise damaged(name, f"it cannot be read ({error!r:.200})") from error
