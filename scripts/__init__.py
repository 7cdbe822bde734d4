"""Maintainers' tools. None of this is installed."""
