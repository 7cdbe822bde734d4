"""The library: where it is, its main store, its search index and its pictures."""
