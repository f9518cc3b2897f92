"""The hot loops: typed Python that Cython compiles, and that also runs as it is.

The variable WHOOSH_TFIDF_KERNELS chooses another form of them, for tests and debugging:
"source" is the .py files, and "checked" is a build that checks every index.
"""

import logging
import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from importlib.util import find_spec
from pathlib import Path


def is_compiled() -> bool:
    """Whether every kernel runs as machine code."""
    sources = Path(__file__).parent.glob("[a-z]*.py")
    specs = (find_spec(f"{__name__}.{source.stem}") for source in sources)
    return all(spec and isinstance(spec.loader, ExtensionFileLoader) for spec in specs)


_folder, _form = __path__[0], os.environ.get("WHOOSH_TFIDF_KERNELS")
if _form == "source":
    sys.path_importer_cache[_folder] = FileFinder(_folder, (SourceFileLoader, [".py"]))
elif _form == "checked":
    _suffix = f".checked{EXTENSION_SUFFIXES[0]}"
    sys.path_importer_cache[_folder] = FileFinder(_folder, (ExtensionFileLoader, [_suffix]))
elif not is_compiled():
    logging.getLogger("whoosh_tfidf").warning(
        "whoosh_tfidf is running slowly, because its kernels were not compiled when it was "
        "installed. Install a C compiler and Python's headers, then install it again."
    )
