"""Pomona for LangChain programs. They are one more client of the host, under the same policy as any other."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import Field

from pomona.relay.client import HostClient, ToolFailedError
from pomona.relay.location import find_data_dir

__all__ = ["IncompleteSearchError", "PomonaRetriever", "get_tools"]


class IncompleteSearchError(RuntimeError):
    """Nothing was found, but not everything could be searched: an empty list would be misleading."""


def get_tools(settings: Mapping[str, str] | None = None) -> list[BaseTool]:
    """The tools that a client with these variables (over the process's own) would have."""
    with _connect(settings) as client:
        return [_as_tool(listed, settings) for listed in client.list_tools()]


class PomonaRetriever(BaseRetriever):
    """`apple_search`. Each document is a hit's passage, with its ref, title, date and any `degraded` as metadata."""

    k: int = 10
    filters: dict[str, Any] = Field(default_factory=dict)
    """Further arguments of `apple_search`, such as `surfaces` or `after`."""
    full_text: bool = False
    """Read each hit live and give its first page, not only the passage."""
    settings: dict[str, str] = Field(default_factory=dict)

    def _get_relevant_documents(self, query: str, *, run_manager: CallbackManagerForRetrieverRun) -> list[Document]:
        with _connect(self.settings) as client:
            result = client.call("apple_search", {"query": query, "limit": self.k, **self.filters})
            gaps = result.get("degraded")
            if gaps and not result["items"]:
                raise IncompleteSearchError(" ".join(f"{gap['reason']} {gap['hint']}" for gap in gaps))
            documents = []
            for hit in result["items"]:
                content = hit.pop("snippet", "") or hit.get("title", "")
                if self.full_text:
                    read = client.call("apple_get", {"refs": [hit["ref"]]})["items"]
                    content = read[0].get("text", content) if read else content
                documents.append(Document(content, id=hit["ref"], metadata=hit | ({"degraded": gaps} if gaps else {})))
            return documents


def _connect(settings: Mapping[str, str] | None) -> HostClient:
    """A connection for each call: it takes milliseconds, and suits any thread."""
    environ = {**os.environ, **(settings or {})}
    return HostClient(find_data_dir(environ), environ, name="langchain")


def _as_tool(listed: Mapping[str, Any], settings: Mapping[str, str] | None) -> BaseTool:
    def run(**arguments: object) -> str | list[dict[str, str]]:
        """JSON; or, with pictures, LangChain's standard content blocks."""
        try:
            with _connect(settings) as client:
                text = json.dumps(client.call(listed["name"], arguments), ensure_ascii=False)
        except ToolFailedError as error:
            raise ToolException(json.dumps(error.payload, ensure_ascii=False)) from error
        images = [{"type": "image", "base64": each["data"], "mime_type": each["mimeType"]} for each in client.pictures]
        return [{"type": "text", "text": text}, *images] if images else text

    return StructuredTool(
        name=listed["name"],
        description=listed["description"],
        args_schema=listed["inputSchema"],
        func=run,
        metadata=listed.get("annotations"),
        handle_tool_error=True,
    )
