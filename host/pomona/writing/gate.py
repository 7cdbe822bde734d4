"""What stands between a write tool and its app: `dry_run`, `confirm`, and the user's approval of a send."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pomona.api import Script, Tool, ToolError
from pomona.writing.journal import Entry

Ask = Callable[[str], bool]
"""Puts a question to the user through the client. None where the client cannot."""


class DryRunEnd(BaseException):
    """Ends a tool at `begin`. It is no `Exception`, so that a plugin's own handlers let it through."""

    def __init__(self, plan: Mapping[str, object]) -> None:
        self.plan = plan


@dataclass
class Gate:
    """One call of a write tool. No write script runs and no file is saved until `begin` has returned."""

    tool: Tool
    dry_run: bool
    confirmed: bool
    approval_required: bool
    ask: Ask | None
    entry: Entry | None = None
    outcome_unknown: bool = False
    _allowed: set[str] = field(default_factory=set)

    def begin(self, plan: Mapping[str, object], send: str | None) -> bool:
        if self.dry_run:
            raise DryRunEnd(plan)
        if (self.tool.needs_confirm or send is not None) and not self.confirmed:
            hint = "Make sure that the user wants exactly this, then repeat the call with confirm=true."
            raise ToolError("Nothing was done: this needs `confirm`.", hint, would=plan)
        if send is not None and self._approved(send):
            self._allowed.add("send")
        self._allowed.add("write")
        return "send" in self._allowed

    def allows(self, effect: str) -> bool:
        return effect in self._allowed

    def _approved(self, question: str) -> bool:
        if not self.approval_required:
            return True
        if self.ask is None:
            return False
        if not self.ask(question):
            raise ToolError("Nothing was done: the user said no.", "Do not try again unasked.", status="declined")
        return True


def check(gate: Gate | None, script: Script | None = None) -> None:
    """The last line of defence, whatever a plugin does. Without a script it is about saving a file."""
    effect = script.effect if script else "write"
    if effect == "read" or (gate and gate.allows(effect)):
        return
    if effect == "send" and gate and gate.allows("write"):
        raise ToolError(
            "Nothing was sent: sending needs the user's approval, and this client cannot ask for it.",
            "The user can send it in the app, use a client that can ask, or set approve_sends = false in config.toml.",
            status="not_sent",
        )
    raise RuntimeError("only a write tool may write, and only after Context.begin")
