"""Asking the user, through their client, whether something may be sent."""

from __future__ import annotations

import hashlib
import secrets
import time
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from pomona.writing.failures import UnansweredError
from pomona.writing.gate import Ask

KEY = "approval"
MAX_OPEN_QUESTIONS = 100
READING_SECONDS = 1.0
"""A quicker answer is the client's own: some turn a question down without showing it."""
# A box to tick, since some clients accept an empty form without showing it.
FORM = {"type": "object", "properties": {"approve": {"type": "boolean", "title": "Send it"}}, "required": ["approve"]}


class AnswerNeeded(BaseException):
    """Ends a call with a question. From 2026-07-28 on, the client answers by repeating the call."""

    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


class Approvals:
    """One connection's open questions. An answer counts once, and only for the very call and question it was for."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[bytes, float]] = {}

    def asker(self, ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> Ask | None:
        capabilities = ctx.session.client_capabilities
        elicitation = capabilities.elicitation if capabilities else None
        if elicitation is None or (elicitation.form is None and elicitation.url is not None):
            return None
        if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return lambda question: self._ask_by_result(params, question)
        return lambda question: anyio.from_thread.run(_ask_by_request, ctx, question)

    def _ask_by_result(self, params: types.CallToolRequestParams, question: str) -> bool:
        digest = hashlib.sha256(ascii((params.name, params.arguments, question)).encode()).digest()
        answer = (params.input_responses or {}).get(KEY)
        asked_for, asked_at = self._open.pop(params.request_state or "", (b"", 0.0))
        if asked_for == digest:
            if not isinstance(answer, types.ElicitResult):
                raise _client_failed()
            return _approves(answer, asked_at)
        if len(self._open) >= MAX_OPEN_QUESTIONS:
            self._open.clear()
        token = secrets.token_urlsafe()
        self._open[token] = (digest, time.monotonic())
        request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=FORM))
        raise AnswerNeeded(types.InputRequiredResult(input_requests={KEY: request}, request_state=token))


async def _ask_by_request(ctx: ServerRequestContext[Any], question: str) -> bool:
    asked_at = time.monotonic()
    try:
        answer = await ctx.session.elicit_form(question, FORM, ctx.request_id)
    except (MCPError, ValueError) as error:  # the latter for an answer that is malformed
        raise _client_failed() from error
    return _approves(answer, asked_at)


def _client_failed() -> UnansweredError:
    return UnansweredError("the client failed to ask the user for approval", unseen=True)


def _approves(answer: types.ElicitResult, asked_at: float) -> bool:
    ticked = (answer.content or {}).get("approve")
    if answer.action == "accept" and isinstance(ticked, bool):
        return ticked
    unseen = time.monotonic() - asked_at < READING_SECONDS
    if answer.action != "decline":
        raise UnansweredError("the client closed the request for approval without an answer", unseen=unseen)
    if unseen:
        why = "the client declined at once, perhaps without showing the user the question"
        raise UnansweredError(why, unseen=True, status="declined")
    return False
