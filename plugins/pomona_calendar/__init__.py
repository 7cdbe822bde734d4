"""Apple Calendar for Pomona."""
