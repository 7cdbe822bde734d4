"""Apple's error numbers, as what to do. Their texts are localised, so only the number counts."""

from __future__ import annotations

from pomona.api import AppleEventError, Grant, OutcomeUnknownError, Script, ToolError
from pomona.api.permissions import responsible_program

AUTOMATION = Grant("Automation", "Privacy_Automation")
REFUSED = -1743
NOT_YET_ASKED = -1744
NOT_RUNNING = -600
CONNECTION_LOST = -609
APP_BUSY = -1712
APP_WIDE_ERRORS = (REFUSED, NOT_YET_ASKED, NOT_RUNNING, CONNECTION_LOST, APP_BUSY)
MAX_QUOTED_CHARS = 200

_REPORT = "Report it with the output of `pomona doctor --report`."
_MEANINGS = {
    NOT_YET_ASKED: ("macOS has not yet asked whether {app} may be controlled.", "Try again, and allow it."),
    NOT_RUNNING: ("{app} is not running.", "Open {app} and try again. Reading never opens an app."),
    CONNECTION_LOST: ("{app} quit while it was being asked.", "Open {app} and try again."),
    APP_BUSY: ("The Apple Event timed out: {app} is busy.", "Try again when it has finished syncing."),
    -1728: ("{app} does not have that item any more.", "Search again for a current ref."),
    -1719: ("The list in {app} changed while it was being read.", "Try again."),
    -10006: ("{app} does not let scripts change that.", "Change it in the app."),
    -10025: ("{app} could not save the change.", "Read the item to see its state, and check the dates."),
    -10000: ("{app} could not do that.", "Read the item to see its state; it may need to be done in the app."),
}


class NoAnswerError(AppleEventError):
    """The app is hung or cannot be reached at all, and nothing was changed."""


class CancelledError(ToolError):
    def __init__(self) -> None:
        super().__init__("The call was cancelled before this step.", "It is safe to repeat.", status="cancelled")


class UnansweredError(ToolError):
    """A request for approval got neither a yes nor a no. If the user cannot have seen it, it may be put another way."""

    def __init__(self, why: str, *, unseen: bool = False, status: str = "not_sent") -> None:
        hint = "Ask the user whether they want it sent before you try again. They can also do it in the app."
        super().__init__(f"Nothing was sent or changed: {why}.", hint, status=status)
        self.unseen = unseen


def not_tried(cause: ToolError) -> ToolError:
    """For the items of a batch after the one that met `cause`."""
    why = "the app had stopped answering" if isinstance(cause, OutcomeUnknownError) else "an earlier one failed"
    return ToolError(f"Not tried, since {why}.", "This one is safe to repeat.")


def automation_hint(app_name: str) -> str:
    return (
        f"Switch on {app_name} under {responsible_program()} in System Settings > Privacy & Security > Automation "
        f'(open "{AUTOMATION.pane}").'
    )


def error_for(script: Script, number: int | None, message: str) -> ToolError:
    app = script.app.name
    if number == REFUSED:
        reason = f"macOS denied Automation of {app} (error {number})."
        return AppleEventError(reason, automation_hint(app), number, pane=AUTOMATION.pane)
    if number in _MEANINGS:
        reason, hint = (text.format(app=app) for text in _MEANINGS[number])
    else:
        reason, hint = f"The script for {app} failed: {message[:MAX_QUOTED_CHARS]}", _REPORT
    reason = f"{reason.removesuffix('.')} (error {number})." if number else reason
    if script.effect != "read" and number in (APP_BUSY, CONNECTION_LOST):
        return OutcomeUnknownError(reason, script.app)
    return AppleEventError(reason, hint, number)
