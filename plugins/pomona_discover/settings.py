"""The chat model that writes answers. Each client has its own, or none."""

from __future__ import annotations

from typing import Annotated
from urllib.parse import urlsplit, urlunsplit

from pydantic import AfterValidator, Field, SecretStr

from pomona.api import Context, Settings, Source, Variable


def _base_url(url: str | None) -> str | None:
    """Takes what a server's own screen shows: with or without `/v1`, or the whole address of the endpoint."""
    if not url:
        return None
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be an http(s) URL, such as http://localhost:11434/v1")
    path = parts.path.rstrip("/")
    return urlunsplit(parts._replace(path=path.removesuffix("/chat/completions") if path else "/v1", fragment=""))


def _header_value(key: SecretStr | None) -> SecretStr | None:
    if key and not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
        raise ValueError("has a character that no key has")
    return key


class DiscoverSettings(Settings):
    synth_base_url: Annotated[str | None, AfterValidator(_base_url), Variable("SYNTH_BASE_URL")] = Field(
        default=None, description="An OpenAI-compatible endpoint for `apple_synthesize`. Without it no text is sent."
    )
    synth_model: Annotated[str | None, Variable("SYNTH_MODEL")] = Field(
        default=None, description="Its model. Default: `gpt-4o-mini` at OpenAI; elsewhere the server's own choice."
    )
    synth_api_key: Annotated[SecretStr | None, AfterValidator(_header_value), Variable("SYNTH_API_KEY")] = Field(
        default=None, description="Its key, if it needs one."
    )
    openai_api_key: Annotated[SecretStr | None, AfterValidator(_header_value), Variable("OPENAI_API_KEY")] = Field(
        default=None, description="The key, if `SYNTH_API_KEY` is not set. By itself it sends nothing anywhere."
    )
    synth_timeout_seconds: Annotated[float, Variable("SYNTH_TIMEOUT_SECONDS")] = Field(
        default=50, gt=0, le=600, description="How long an answer may take. Most clients give up on a call after 60."
    )


DiscoverContext = Context[Source, DiscoverSettings]
