"""Arrays to standard Whoosh segments, and segments to commits."""
