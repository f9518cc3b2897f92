"""Whoosh segments to and from arrays. All use of Whoosh's private format is here."""
