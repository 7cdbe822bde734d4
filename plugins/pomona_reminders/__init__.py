"""Apple Reminders for Pomona."""
