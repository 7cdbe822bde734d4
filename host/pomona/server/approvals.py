"""Asking the user, through their client, whether something may be sent."""

from __future__ import annotations

import hashlib
import secrets
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from pomona.writing.gate import Ask

KEY = "approval"
MAX_OPEN_QUESTIONS = 100
# A box to tick, since some clients accept an empty form without showing it.
FORM = {"type": "object", "properties": {"approve": {"type": "boolean", "title": "Send it"}}, "required": ["approve"]}


class AnswerNeeded(BaseException):
    """Ends a call with a question. From 2026-07-28 on, the client answers by repeating the call."""

    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


class Approvals:
    """One connection's open questions. An answer counts once, and only for the very call and question it was for."""

    def __init__(self) -> None:
        self._open: dict[str, bytes] = {}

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
        if self._open.pop(params.request_state or "", None) == digest and isinstance(answer, types.ElicitResult):
            return _approves(answer)
        if len(self._open) >= MAX_OPEN_QUESTIONS:
            self._open.clear()
        token = secrets.token_urlsafe()
        self._open[token] = digest
        request = types.ElicitRequest(params=types.ElicitRequestFormParams(message=question, requested_schema=FORM))
        raise AnswerNeeded(types.InputRequiredResult(input_requests={KEY: request}, request_state=token))


async def _ask_by_request(ctx: ServerRequestContext[Any], question: str) -> bool:
    try:
        return _approves(await ctx.session.elicit_form(question, FORM, ctx.request_id))
    except MCPError:
        return False


def _approves(answer: types.ElicitResult) -> bool:
    return answer.action == "accept" and (answer.content or {}).get("approve") is True
