"""Safari's files: each profile's history, the profiles' names, and the bookmarks."""
