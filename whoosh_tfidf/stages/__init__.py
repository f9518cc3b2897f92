"""What follows the first ranking: keyword order, relevance feedback, and users' own stages."""
