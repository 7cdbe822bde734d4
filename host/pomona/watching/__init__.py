"""What was added or changed since a cursor, waiting for it, and the standing watches that notify the user."""
