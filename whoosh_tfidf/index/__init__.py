"""One generation of an index as live postings, positions, lengths and labels."""
