"""Apple Contacts for Pomona."""
