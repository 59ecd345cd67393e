"""Send a built-in tool's schema only once it is needed: together they cost 2,500 tokens a call."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain.agents.middleware.tool_search import SearchHit, ToolSearchMiddleware
from langchain_core._api import suppress_langchain_beta_warning
from langchain_core.tools import BaseTool

from shared.harness.request_editor import Middleware, Request, RequestEditor

# The stock retriever reads only ASCII words, so 写文件 would find nothing.
_WORDS = {
    "ls": r"\bls\b|\blist|director|folder|列|目录|文件夹",
    "read_file": r"\bread|\bopen|\bview|读|讀|查看|打开",
    "write_file": r"\bwrit|\bsav|\bcreat|\bstor|写|寫|存|创建|新建",
    "edit_file": r"\bedit|modif|replac|updat|chang|改|编辑|替换|更新",
    "delete": r"delet|remov|删|刪|移除",
    "glob": r"\bglob|\bfind|pattern|找|匹配",
    "grep": r"\bgrep|\bsearch|搜|检索",
    "task": r"\btask|delegat|sub.?agent|任务|委派|代理|智能体",
}
BUILT_IN_TOOLS = tuple(_WORDS)
_OFFLOAD_FOLDERS = ("/large_tool_results/", "/conversation_history/")


def on_demand(hidden: Sequence[str]) -> tuple[list[Middleware], list[Middleware]]:
    """The middleware that goes before the summarizer, and the one that goes after it."""
    if not hidden:
        return [], []
    with suppress_langchain_beta_warning():
        search = OnDemandTools(
            retriever=_Keywords(),
            searchable_tools=hidden,
            search_tool_description=f"Load more tools: {', '.join(hidden)} (files, subagents).",
            format_results=lambda hits, _: f"Loaded: {', '.join(hit.tool.name for hit in hits)}",
        )
    return [search], [ReadFileAfterOffload()] if "read_file" in hidden else []


class _Keywords:
    def retrieve(self, query: str, tools: Sequence[BaseTool], runtime: Any) -> list[SearchHit]:
        found = [
            tool
            for tool in tools
            if tool.name in query or re.search(_WORDS.get(tool.name, "$^"), query, re.I | re.ASCII)
        ]
        # Words that we do not know load everything: that costs tokens, but never a capability.
        return [SearchHit(tool) for tool in found or tools]


class OnDemandTools(ToolSearchMiddleware[Any, Any]):
    def prepare_request(self, request: Request, catalog: Mapping[str, BaseTool]) -> Request:
        # The summarizer may offload a result in this very call, so read_file is settled after it.
        others = {name: tool for name, tool in catalog.items() if name != "read_file"}
        return super().prepare_request(request, others)


class ReadFileAfterOffload(RequestEditor):
    def edit(self, request: Request) -> Request:
        state: Mapping[str, Any] = request.state
        texts = (str(message.content) for message in request.messages if message.type != "ai")
        if "read_file" in state.get("tool_search_loaded", {}) or any(
            folder in text for text in texts for folder in _OFFLOAD_FOLDERS
        ):
            return request
        tools = [tool for tool in request.tools if getattr(tool, "name", None) != "read_file"]
        return request.override(tools=tools)
