"""Ranking for the web frameworks that keep a Whoosh index of their own."""
