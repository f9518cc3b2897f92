"""Exact, fast TF·IDF ranking and keyword-order re-ranking for Whoosh."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("create_app")  # Or `import *` would need the server's extra.
