"""Pure functions from a message's bytes to its text and parts."""
