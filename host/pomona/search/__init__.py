"""Hybrid search over the index: parse the query, gather candidates by keyword and by meaning, rank, and present."""
