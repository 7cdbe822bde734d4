"""A langchain-core chat model for any OpenAI-compatible endpoint.

It is not langchain-openai's, which takes keys, headers and proxies from the process's environment. The host's
environment is that of whichever client started it, and no other client may inherit from it.
"""

from __future__ import annotations

import time
from typing import Any

import httpx2
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from pydantic import BaseModel, Field, SecretStr, ValidationError

from pomona.api import ToolError

MAX_REPLY_BYTES = 2_000_000
_CHECK_SETTINGS = "Check SYNTH_BASE_URL and SYNTH_MODEL, and that the server has that model."
_CHECK_KEY = "Check SYNTH_API_KEY or OPENAI_API_KEY."
_HINTS = {
    400: "Check SYNTH_MODEL. If its context is small, pass a lower `limit`.",
    401: _CHECK_KEY,
    403: _CHECK_KEY,
    429: "The rate limit or the quota is used up. Try again later.",
}


class ChatError(ToolError):
    """The endpoint gave no answer. The message holds nothing of what it said, which may repeat a key."""


class UnreachableError(ChatError):
    """No connection was made, so nothing was sent."""


class _Message(BaseModel):
    content: str | list[str | dict[str, Any]] | None = None
    # Servers that keep a model's thinking apart from its answer use one name or the other.
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None


class CompatibleChat(BaseChatModel):
    base_url: str
    model: str | None
    api_key: SecretStr | None
    timeout: float
    max_tokens: int | None = None
    use_proxy: bool = True

    @property
    def _llm_type(self) -> str:
        return "openai-compatible"

    def invoke(self, input: LanguageModelInput, config: RunnableConfig | None = None, **_: Any) -> AIMessage:
        """Without LangChain's callbacks, through which `LANGSMITH_TRACING` would upload the user's text."""
        messages = convert_to_messages([input] if isinstance(input, str) else input)
        message = self._generate(messages).generations[0].message
        assert isinstance(message, AIMessage)
        return message

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        request = {"model": self.model, "messages": convert_to_openai_messages(messages), "max_tokens": self.max_tokens}
        try:
            reply = _Completion.model_validate_json(self._post({key: value for key, value in request.items() if value}))
        except ValidationError:
            raise ChatError("The reply was not a chat completion.", _CHECK_SETTINGS) from None
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL):
            raise UnreachableError("Could not connect.", "Start the server, or correct SYNTH_BASE_URL.") from None
        except (httpx2.TimeoutException, TimeoutError):
            hint = "Raise SYNTH_TIMEOUT_SECONDS, pass a lower `limit`, or use a smaller model."
            raise ChatError(f"No answer came within {self.timeout:g} s.", hint) from None
        except httpx2.HTTPError:
            raise ChatError("The connection broke off.", "See the server's log, and try again.") from None
        choice = reply.choices[0]
        reasoned = bool(choice.message.reasoning or choice.message.reasoning_content)
        metadata = {"model_name": reply.model, "finish_reason": choice.finish_reason, "reasoned": reasoned}
        message = AIMessage(choice.message.content or "", response_metadata=metadata)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _post(self, request: dict[str, Any]) -> bytes:
        base = httpx2.URL(self.base_url)
        url = base.copy_with(path=f"{base.path.rstrip('/')}/chat/completions")
        headers = {"Authorization": f"Bearer {self.api_key.get_secret_value().strip()}"} if self.api_key else {}
        deadline = time.monotonic() + self.timeout
        # A redirect is not followed: the user named one place for their text.
        with httpx2.stream(
            "POST", url, json=request, headers=headers, timeout=self.timeout, trust_env=self.use_proxy
        ) as response:
            if not response.is_success:
                status = response.status_code
                hint = "See the server's log, or try again later." if response.is_server_error else _CHECK_SETTINGS
                raise ChatError(f"The server answered HTTP {status}.", _HINTS.get(status, hint))
            body = bytearray()
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:  # some servers send blanks while they work, which defeats `timeout`
                    raise TimeoutError
                if len(body) > MAX_REPLY_BYTES:
                    raise ChatError("The reply was far too long.", _CHECK_SETTINGS)
        return bytes(body)
