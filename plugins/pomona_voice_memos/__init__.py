"""Apple Voice Memos for Pomona."""
