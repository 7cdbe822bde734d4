"""Apple Safari for Pomona."""
