"""Pomona's host. Plugins import `pomona.api`; their tests, `pomona.testing`. The rest is private."""

__version__ = "0.1.0"
