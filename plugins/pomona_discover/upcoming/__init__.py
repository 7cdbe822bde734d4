"""What is coming: events, reminders, and the bookings inside mail and messages."""
