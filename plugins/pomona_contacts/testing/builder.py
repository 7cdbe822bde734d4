"""Builds Contacts stores with Apple's table and column names, for tests, benchmarks and the demo."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, Self
from uuid import NAMESPACE_URL, uuid4, uuid5

from pomona.api import ACCOUNTS_PATH, make_ref, split_ref, to_apple_time
from pomona.testing import StoreBuilder
from pomona_contacts.decoders import stored_label
from pomona_contacts.models import ID_SUFFIX, SURFACE
from pomona_contacts.source.cards import LOCAL_ACCOUNT
from pomona_contacts.store import COMPANY_FLAG, FIELD_COLUMNS, FILE_NAME, FOLDER, LIST_TABLES, RECORDS

Values = Sequence[str | tuple[str | None, str]]
"""Each a value, or (label, value)."""

# The numbers and the columns are those of macOS 26.
ENTITIES = {"ABCDGroup": 19, "ABCDContact": 22, "ABCDSubscribedContact": 23, "ABCDInfo": 24, "CNCDContainer": 25}
_OWNED = {"INTEGER": "ZOWNER ZISPRIMARY ZORDERINGINDEX", "VARCHAR": "ZLABEL ZUNIQUEID"}
TABLES: dict[str, list[dict[str, str]]] = {
    RECORDS: [
        {
            "INTEGER": "ZDISPLAYFLAGS ZBIRTHDAYYEAR ZPREFERREDFORLINKNAME ZCONTAINERWHERECONTACTISME",
            "TIMESTAMP": "ZCREATIONDATE ZMODIFICATIONDATE ZBIRTHDAY",
            "FLOAT": "ZBIRTHDAYYEARLESS",
            "VARCHAR": f"ZUNIQUEID ZNAME ZLINKID {' '.join(FIELD_COLUMNS.values())}",
            "BLOB": "ZTHUMBNAILIMAGEDATA",
        }
    ],
    **{table: [_OWNED, {"VARCHAR": " ".join(columns)}] for table, columns in LIST_TABLES.values()},
    "ZABCDSOCIALPROFILE": [_OWNED, {"VARCHAR": "ZSERVICENAME ZUSERNAME ZURLSTRING"}],
    "ZABCDMESSAGINGADDRESS": [_OWNED, {"INTEGER": "ZSERVICE", "VARCHAR": "ZADDRESS"}],
    "ZABCDSERVICE": [{"VARCHAR": "ZSERVICENAME"}],
    "ZABCDCONTACTDATE": [_OWNED, {"INTEGER": "ZDATEYEAR", "TIMESTAMP": "ZDATE", "FLOAT": "ZDATEYEARLESS"}],
    "ZABCDNOTE": [{"INTEGER": "ZCONTACT", "VARCHAR": "ZTEXT"}],
    "ZABCDDATECOMPONENTS": [{"INTEGER": "ZCONTACT ZYEAR ZMONTH ZDAY ZISLEAPMONTH", "VARCHAR": "ZCALENDARIDENTIFIER"}],
}
_OTHER_DDL = """
    CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
    CREATE TABLE Z_22PARENTGROUPS (
        Z_22CONTACTS INTEGER, Z_19PARENTGROUPS1 INTEGER, PRIMARY KEY (Z_22CONTACTS, Z_19PARENTGROUPS1));
    CREATE TABLE Z_18PARENTGROUPS (
        Z_18CHILDGROUPS INTEGER, Z_19PARENTGROUPS INTEGER, PRIMARY KEY (Z_18CHILDGROUPS, Z_19PARENTGROUPS));
    CREATE INDEX ZABCDRECORD_Z_ENT_INDEX ON ZABCDRECORD (Z_ENT);
    CREATE INDEX Z_ABCDRecord_byUniqueIdIndex ON ZABCDRECORD (ZUNIQUEID);
"""
_DEFAULT_LABELS = {"phones": "mobile", "urls": "home page"}


class ContactsBuilder(StoreBuilder):
    """Creates one account's store under `home`, or opens the one there, with the empty root store beside it.

    `schema` is DDL to use in place of the builder's own.
    """

    def __init__(self, home: Path, account: str = "iCloud", *, schema: str | None = None) -> None:
        self.account_id = str(uuid5(NAMESPACE_URL, f"contacts/{account}")).upper()
        root = home / FOLDER / FILE_NAME
        folder = root.parent if account == LOCAL_ACCOUNT.name else root.parent / "Sources" / self.account_id
        super().__init__(folder / FILE_NAME)
        if self.path != root and not self.path.exists():
            _name_account(home, self.account_id, account)
        for store in (StoreBuilder(root), self):
            if store.create(schema or _own_schema(), ENTITIES):
                store.add_row(RECORDS, Z_ENT=ENTITIES["CNCDContainer"])

    @classmethod
    def at(cls, path: Path) -> Self:
        """Open a store that exists."""
        builder = cls.__new__(cls)
        StoreBuilder.__init__(builder, path)
        builder.account_id = path.parent.name
        return builder

    def add_contact(
        self,
        name: str = "",
        *,
        groups: Sequence[str] = (),
        me: bool = False,
        link: str | None = None,
        names_the_link: bool = False,
        unique_id: str | None = None,
        **details: Any,
    ) -> str:
        """Add a card and return its ref. The first word of `name` is the first name. See `edit` for `details`."""
        unique_id = unique_id or f"{str(uuid4()).upper()}{ID_SUFFIX}"
        ref = make_ref(SURFACE, unique_id.removesuffix(ID_SUFFIX))
        first, _, last = name.partition(" ")
        with self.transaction():
            key = self.add_row(
                RECORDS,
                Z_ENT=self._entity("ABCDContact"),
                ZUNIQUEID=unique_id,
                ZCREATIONDATE=to_apple_time(datetime.now(UTC)),
                ZLINKID=link,
                ZPREFERREDFORLINKNAME=names_the_link,
                ZCONTAINERWHERECONTACTISME=1 if me else None,
            )
            for group in groups:
                self.sql("INSERT INTO Z_22PARENTGROUPS VALUES (?, ?)", key, self.group(group))
            self.edit(ref, **{"first_name": first or None, "last_name": last or None, **details})
        return ref

    def edit(self, ref: str, **details: Any) -> None:
        """Replace some of a card.

        Texts: `first_name`, `organization`, `job_title` and the rest of `FIELD_COLUMNS`, and `note`. `Values`:
        `phones`, `emails`, `addresses` and the rest of `LIST_TABLES`. `company` is a flag, `birthday` a date (of 1604
        if it has no year), and `dates` a mapping from labels to dates.
        """
        with self.transaction():
            key = self._key(ref)
            columns: dict[str, object] = {"ZMODIFICATIONDATE": to_apple_time(datetime.now(UTC))}
            for name, value in details.items():
                if name in LIST_TABLES:
                    self._replace_list(key, name, value)
                elif name == "dates":
                    self._replace_dates(key, value)
                elif name == "note":
                    self.sql("DELETE FROM ZABCDNOTE WHERE ZCONTACT = ?", key)
                    self.add_row("ZABCDNOTE", ZCONTACT=key, ZTEXT=value)
                elif name == "birthday":
                    columns["ZBIRTHDAY"] = _noon(value) if value else None
                elif name == "company":
                    columns["ZDISPLAYFLAGS"] = COMPANY_FLAG if value else 0
                else:
                    columns[FIELD_COLUMNS[name]] = value
            self.set_row(RECORDS, key, **columns)

    def delete(self, ref: str) -> None:
        with self.transaction():
            key = self._key(ref)
            self.edit(ref, note=None, dates={}, **dict.fromkeys(LIST_TABLES, ()))
            self.sql("DELETE FROM Z_22PARENTGROUPS WHERE Z_22CONTACTS = ?", key)
            self.sql(f"DELETE FROM {RECORDS} WHERE Z_PK = ?", key)

    def group(self, name: str, parent: str | None = None) -> int:
        """The row of the group with that name, which is made if need be."""
        with self.transaction():
            entity = self._entity("ABCDGroup")
            if found := self.find_row(RECORDS, Z_ENT=entity, ZNAME=name):
                return found
            key = self.add_row(RECORDS, Z_ENT=entity, ZNAME=name, ZUNIQUEID=f"{str(uuid4()).upper()}:ABGroup")
            if parent:
                self.sql("INSERT INTO Z_18PARENTGROUPS VALUES (?, ?)", key, self.group(parent))
            return key

    def _entity(self, name: str) -> int:
        return int(self.sql("SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME = ?", name)[0][0])

    def _key(self, ref: str) -> int:
        return int(self.sql(f"SELECT Z_PK FROM {RECORDS} WHERE ZUNIQUEID = ?", split_ref(ref)[1] + ID_SUFFIX)[0][0])

    def _replace_list(self, owner: int, kind: str, values: Values) -> None:
        table, (column, *_) = LIST_TABLES[kind]
        self.sql(f"DELETE FROM {table} WHERE ZOWNER = ?", owner)
        for position, each in enumerate(values):
            label, value = (_DEFAULT_LABELS.get(kind, "home"), each) if isinstance(each, str) else each
            stored = label and stored_label(label)
            self.add_row(table, ZOWNER=owner, ZORDERINGINDEX=position, ZLABEL=stored, **{column: value})

    def _replace_dates(self, owner: int, dates: Mapping[str, date]) -> None:
        self.sql("DELETE FROM ZABCDCONTACTDATE WHERE ZOWNER = ?", owner)
        for label, day in dates.items():
            self.add_row("ZABCDCONTACTDATE", ZOWNER=owner, ZLABEL=label, ZDATE=_noon(day))


def _noon(day: date) -> float:
    return to_apple_time(datetime.combine(day, time(12), UTC))


def _own_schema() -> str:
    statements = []
    for table, parts in TABLES.items():
        columns = [f"{name} {kind}" for part in parts for kind, names in part.items() for name in names.split()]
        statements.append(f"CREATE TABLE {table} (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, {', '.join(columns)});")
        for owner in re.findall(r"\b(ZOWNER|ZCONTACT)\b", " ".join(columns)):
            statements.append(f"CREATE INDEX {table}_{owner}_INDEX ON {table} ({owner});")
    return "\n".join(statements) + _OTHER_DDL


def _name_account(home: Path, account_id: str, name: str) -> None:
    accounts = StoreBuilder(home / ACCOUNTS_PATH)
    accounts.path.parent.mkdir(parents=True, exist_ok=True)
    with accounts:
        accounts.sql(
            """CREATE TABLE IF NOT EXISTS ZACCOUNT (Z_PK INTEGER PRIMARY KEY, ZPARENTACCOUNT INTEGER,
            ZACCOUNTDESCRIPTION VARCHAR, ZIDENTIFIER VARCHAR, ZUSERNAME VARCHAR)"""
        )
        accounts.add_row("ZACCOUNT", ZIDENTIFIER=account_id, ZACCOUNTDESCRIPTION=name)
