"""Apple Mail for Pomona."""
