"""The client's side of the socket. It imports only the standard library, so that it starts in milliseconds."""
