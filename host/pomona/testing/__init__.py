"""For testing plugins without a Mac: a home folder, a host in this process, clients, and a contract test."""

from pomona.testing.contract import check_plugin
from pomona.testing.dictionary import terms_not_in
from pomona.testing.mac import CallFailedError, Client, SampleMac

__all__ = ["CallFailedError", "Client", "SampleMac", "check_plugin", "terms_not_in"]
