"""What the host needs of the operating system: child processes, memory, and the description of faults."""
