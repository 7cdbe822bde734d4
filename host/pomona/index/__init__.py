"""The index: a SQLite catalogue of text, and Qdrant vectors derived from it. Both can be rebuilt."""
