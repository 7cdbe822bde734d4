"""What stands between a write tool and its app: `dry_run`, `confirm`, and the user's approval of a send."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pomona.api import Send, ToolError
from pomona.writing.approval import question_for
from pomona.writing.failures import CancelledError, UnansweredError

Ask = Callable[[str], bool]
"""Puts a question to the user through the client, or raises `UnansweredError`. None where the client cannot."""


class DryRunEnd(BaseException):
    """Ends a tool at the gate. It is no `Exception`, so that a plugin's own handlers let it through."""

    def __init__(self, plan: Mapping[str, object]) -> None:
        self.plan = plan


@dataclass
class Gate:
    """One call of a write tool. No write script runs and no file is saved until `open` has returned."""

    arguments: Mapping[str, object]
    dry_run: bool
    needs_confirm: bool
    confirmed: bool
    approval_required: bool
    ask: Ask | None
    ask_in_dialog: Callable[[str], bool | None]
    cancelled: threading.Event
    passed: bool = False
    _allowed: set[str] = field(default_factory=set)
    _unapproved: bool = False

    def open(self, plan: Mapping[str, object], send: Send | None) -> None:
        if self.dry_run:
            raise DryRunEnd(plan)
        if (self.needs_confirm or send) and not self.confirmed:
            hint = "Make sure that the user wants exactly this, then repeat the call with confirm=true."
            raise ToolError("Nothing was done: this needs `confirm`.", hint, would=plan)
        if send is None:
            self._allowed = {"draft", "write"}
        elif self._approved(send):
            self._allowed = {"draft", "write", "send"}
        elif send.or_draft:
            self._allowed, self._unapproved = {"draft"}, True
        else:
            raise _cannot_ask()
        self.passed = True

    def close(self) -> None:
        self._allowed, self._unapproved = set(), False

    def allows(self, effect: str) -> bool:
        return effect in self._allowed

    def check(self, effect: str) -> None:
        """The last line of defence, whatever a plugin does."""
        if self.allows(effect):
            return
        if self._unapproved or (effect == "send" and self.allows("write")):
            raise _cannot_ask()
        raise RuntimeError("only a write tool may write, and only inside Context.write")

    def _approved(self, send: Send) -> bool:
        if not self.approval_required:
            return True
        answer = self._answer(question_for(send, self.arguments))
        if answer is None:
            return False
        if self.cancelled.is_set():  # while the question was open: nobody waits for this send any more
            raise CancelledError
        if not answer:
            raise ToolError("Nothing was done: the user said no.", "Do not try again unasked.", status="declined")
        return True

    def _answer(self, question: str) -> bool | None:
        """None if there is no way to ask."""
        if self.ask is None:
            return self.ask_in_dialog(question)
        try:
            return self.ask(question)
        except UnansweredError as error:
            if not error.unseen or (answer := self.ask_in_dialog(question)) is None:
                raise
            return answer


def _cannot_ask() -> ToolError:
    return ToolError(
        "Nothing was sent or changed: this reaches other people, which needs the user's approval, and this client "
        "cannot ask for it.",
        "The user can do it in the app, use a client that can ask, or set approve_sends = false in config.toml.",
        status="not_sent",
    )
