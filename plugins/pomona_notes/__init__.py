"""Apple Notes for Pomona. docs/notes.md has a map of the modules."""
