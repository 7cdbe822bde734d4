"""Apple Photos for Pomona."""
