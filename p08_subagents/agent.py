"""A small agent: LangChain's own loop, with the blocks of chapters 6 and 7."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

from langchain import agents
from langchain_core.language_models import BaseChatModel
from langchain_core.runnables.config import ContextThreadPoolExecutor
from langchain_core.tools import BaseTool, StructuredTool, tool
from langgraph.types import Checkpointer
from pydantic import BaseModel

from p06_structured_output.second_stage import StructuredOutput
from p07_context.window import SlidingWindow
from shared.harness import MAX_MODEL_CALLS, Agent, CallBudget, tool_errors
from shared.harness.request_editor import Middleware


def create_agent(
    llm: BaseChatModel,
    tools: Sequence[BaseTool | Callable[..., Any]],
    system_prompt: str = "",
    response_schema: type[BaseModel] | None = None,
    max_context_messages: int = 30,
    *,
    max_model_calls: int = MAX_MODEL_CALLS,
    middleware: Sequence[Middleware] = (),
    checkpointer: Checkpointer = None,
    context_schema: type[Any] | None = None,
) -> Agent:
    """A compiled ReAct graph. The system prompt is outside the history, so it never slides out."""
    stack: list[Middleware] = [
        CallBudget(max_model_calls),
        tool_errors(),
        *([StructuredOutput(llm, response_schema)] if response_schema else []),
        *middleware,
        SlidingWindow(max_context_messages),
    ]
    return agents.create_agent(
        llm,
        [_with_own_thread(each) for each in tools],
        system_prompt=system_prompt or None,
        middleware=stack,
        checkpointer=checkpointer,
        context_schema=context_schema,
    )


def _with_own_thread(given: BaseTool | Callable[..., Any]) -> BaseTool:
    """Under asyncio, blocking tools share a few threads, so 16 subagents would queue for them."""
    made = given if isinstance(given, BaseTool) else tool(given)
    if not isinstance(made, StructuredTool) or made.coroutine or not made.func:
        return made
    function = made.func

    @wraps(function)
    async def in_thread(*args: Any, **kwargs: Any) -> Any:
        pool = ContextThreadPoolExecutor(1)
        future = pool.submit(partial(function, *args, **kwargs))
        pool.shutdown(wait=False)
        return await asyncio.wrap_future(future)

    return made.model_copy(update={"coroutine": in_thread})
