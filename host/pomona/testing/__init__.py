"""For testing plugins without a Mac: sample stores, models of apps, a host in this process, and a contract test."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from pomona.api import CAST, Character, Demo, ScriptApp, ScriptError, ScriptObject, StoreBuilder
from pomona.testing.dictionary import terms_not_in
from pomona.testing.store_app import StoreApp

# These import the whole host, which takes a second. A stand-in runs in a new process for each script, and needs none.
if TYPE_CHECKING:
    from pomona.testing.contract import check_plugin
    from pomona.testing.guarantees import WriteCase
    from pomona.testing.mac import CallFailedError, Client, SampleMac
else:
    _MODULE_OF = {
        "check_plugin": "contract",
        "WriteCase": "guarantees",
        "CallFailedError": "mac",
        "Client": "mac",
        "SampleMac": "mac",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return resolve_name(f"{__name__}.{_MODULE_OF[name]}:{name}")


__all__ = [
    "CAST",
    "CallFailedError",
    "Character",
    "Client",
    "Demo",
    "SampleMac",
    "ScriptApp",
    "ScriptError",
    "ScriptObject",
    "StoreApp",
    "StoreBuilder",
    "WriteCase",
    "check_plugin",
    "terms_not_in",
]
