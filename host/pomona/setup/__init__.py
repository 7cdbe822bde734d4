"""Fitting Pomona into a Mac: MCP clients' config files, the LaunchAgent, and third-party packages."""

import sys

# Not the `pomona` script, which a desktop app's short PATH would not find.
PROGRAM = [sys.executable, "-P", "-m", "pomona"]


class SetupError(Exception):
    """Nothing was changed. The message says why, and what to do."""
