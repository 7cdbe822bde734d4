"""Sample files for tests, benchmarks and the demo."""

from pomona_files.testing.builder import FilesBuilder

__all__ = ["FilesBuilder"]
