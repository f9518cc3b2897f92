"""Exact, fast TF·IDF ranking and keyword-order re-ranking for Whoosh."""
