"""Sample mail, for tests, benchmarks and the demo."""

from pomona_mail.testing.builder import (
    ALL_MAIL,
    FLAGGED,
    GMAIL_HOLDERS,
    READ,
    STORE_FOLDER,
    VERSION,
    MailBuilder,
    rowid_of,
)
from pomona_mail.testing.encoders import Attached

__all__ = [
    "ALL_MAIL",
    "FLAGGED",
    "GMAIL_HOLDERS",
    "READ",
    "STORE_FOLDER",
    "VERSION",
    "Attached",
    "MailBuilder",
    "rowid_of",
]
