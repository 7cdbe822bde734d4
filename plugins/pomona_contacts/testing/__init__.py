"""Sample Contacts data for tests, benchmarks and the demo: a builder of stores, and a stand-in for the app."""

from pomona_contacts.testing.builder import ENTITIES, TABLES, ContactsBuilder, Values

__all__ = ["ENTITIES", "TABLES", "ContactsBuilder", "Values"]
