"""Cited answers: evidence chosen on the device, and optionally a chat model to write from it."""
