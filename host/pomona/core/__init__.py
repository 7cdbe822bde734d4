"""What every way in shares: the host, a client's session and policy, one call, and the loading of plugins."""
