"""Apple Messages for Pomona."""
