"""What the user missed: conversations, changes to the calendar, and what machines sent."""
