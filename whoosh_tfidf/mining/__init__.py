"""Similarity, keywords and classification, from an index's live statistics.

Nothing is trained or saved. What takes a pass over the postings is kept for one generation.
"""
