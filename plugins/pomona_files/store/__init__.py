"""The folders on disk: which they are, what is in them now, and what was in them at the last look."""
