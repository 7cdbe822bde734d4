"""Apple Calendar for Pomona. See docs/calendar.md."""
