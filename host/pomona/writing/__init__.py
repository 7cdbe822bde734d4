"""Acting on the apps: the Apple Events lane, the gate before it, the undo journal, and files in and out."""
