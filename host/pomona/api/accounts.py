"""The names of the Mac's Internet accounts. The apps' own stores know an account only by its id."""

from __future__ import annotations

from pathlib import Path

from pomona.api.errors import UnavailableError
from pomona.api.scope import Account
from pomona.api.store import Store

ACCOUNTS_PATH = Path("Library/Accounts/Accounts4.sqlite")
"""Where macOS lists the Internet accounts, from the home folder."""

_COLUMNS = ("Z_PK", "ZIDENTIFIER", "ZACCOUNTDESCRIPTION", "ZUSERNAME", "ZPARENTACCOUNT")
# The rows of iCloud's and Google's services are nameless children of the account's own row.
_NAMES = """
    SELECT own.ZIDENTIFIER,
           COALESCE(NULLIF(own.ZACCOUNTDESCRIPTION, ''), NULLIF(parent.ZACCOUNTDESCRIPTION, '')),
           COALESCE(NULLIF(own.ZUSERNAME, ''), NULLIF(parent.ZUSERNAME, ''))
    FROM ZACCOUNT own LEFT JOIN ZACCOUNT parent ON parent.Z_PK = own.ZPARENTACCOUNT
    WHERE own.ZIDENTIFIER IS NOT NULL
"""


class SystemAccounts:
    """The Internet accounts of the Mac whose home folder is `home`."""

    def __init__(self, home: Path) -> None:
        self._store = Store(home / ACCOUNTS_PATH, "the list of accounts", required={"ZACCOUNT": _COLUMNS})

    def by_id(self) -> dict[str, Account]:
        """The named accounts by upper-case id, with the sign-in name as an alias. Empty without Full Disk Access."""
        try:
            return self._store.cached(SystemAccounts, self._read)
        except UnavailableError:
            return {}

    def _read(self) -> dict[str, Account]:
        return {
            key.upper(): Account(key, name or user, (user,) if user else ())
            for key, name, user in self._store.query(_NAMES)
            if name or user
        }
