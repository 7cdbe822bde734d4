"""Pure functions on what Safari stores: the bookmarks' property list, and URLs."""
