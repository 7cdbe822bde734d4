"""The host as a process: its socket, its lifetime, and MCP for each connection."""
