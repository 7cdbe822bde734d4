"""What happens when (`schedule`), and how the index and the tools read it (`documents`)."""
