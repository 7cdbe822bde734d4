"""Account names. The Envelope Index has only ids, and Mail need not be open."""

from __future__ import annotations

import plistlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pomona.api import Account

ACCOUNTS_MAP_PATH = Path("MailData/Signatures/AccountsMap.plist")


def with_addresses(named: Mapping[str, Account], root: Path) -> dict[str, Account]:
    """The system's accounts by upper-case id, and the addresses that Mail's own map of accounts adds."""
    addresses = {key: [alias.lower() for alias in account.aliases] for key, account in named.items()}
    for key, entry in read_plist(root / ACCOUNTS_MAP_PATH).items():
        url = str(entry.get("AccountURL", "")) if isinstance(entry, dict) else ""
        address = unquote(url.partition("://")[2].split("/")[0].split("@")[0]).lower()
        if "@" in address:
            addresses.setdefault(key.upper(), []).append(address)
    return {
        key: Account(key, named[key].name if key in named else aliases[0], tuple(dict.fromkeys(aliases)), key in named)
        for key, aliases in addresses.items()
    }


def read_plist(path: Path) -> dict[str, Any]:
    """A property list that only adds detail: empty if it cannot be read."""
    try:
        value = plistlib.loads(path.read_bytes())
    except Exception:  # plistlib has no one error for a damaged file
        return {}
    return value if isinstance(value, dict) else {}
