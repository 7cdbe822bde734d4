"""Speed, memory and ranking, measured through a real MCP client. docs/performance.md has the method and figures."""
