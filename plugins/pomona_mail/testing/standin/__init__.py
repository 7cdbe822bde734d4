"""A model of Mail's scripting."""

from pomona_mail.testing.standin.app import Mail

__all__ = ["Mail"]
