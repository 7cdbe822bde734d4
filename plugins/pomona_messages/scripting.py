"""The app, and its one script."""

from pathlib import Path

from pomona.api import App, Script

APP = App("Messages", "com.apple.MobileSMS")
SEND = Script(APP, Path(__file__).parent / "scripts" / "send.js", "send")
