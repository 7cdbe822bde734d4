"""For testing plugins without a Mac: sample stores, models of apps, a host in this process, and a contract test."""

from pomona.api import CAST, Character, Demo, ScriptApp, ScriptError, ScriptObject, StoreBuilder
from pomona.testing.contract import check_plugin
from pomona.testing.dictionary import terms_not_in
from pomona.testing.guarantees import WriteCase
from pomona.testing.mac import CallFailedError, Client, SampleMac
from pomona.testing.store_app import StoreApp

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
