"""Tools as they are served, and the host's own."""
