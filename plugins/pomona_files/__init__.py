"""The documents in the user's folders."""
