"""A first Deep Agent: one model, one tool, and a check that the tool was really used."""

import sys
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.tools import tool

from p02_quickstart.script import SCRIPT
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

MARKER = "教学示例数据"
QUESTION = "What is the weather in Shanghai?"
SYSTEM_PROMPT = (
    "Use get_weather for weather questions. "
    "Quote its result word for word, including the note in brackets."
)


@tool
def get_weather(city: str) -> str:
    """Get the current weather in a city."""
    return f"{city}：晴，25℃（教学示例数据）"


def build_agent(*, model: BaseChatModel | None = None, full_harness: bool = False) -> Agent:
    model = model or build_model()
    return create_deep_agent(
        model=model,
        tools=[get_weather],
        system_prompt=SYSTEM_PROMPT,
        **harness(full=full_harness),
    )


def scenario(run: Run) -> dict[str, Any]:
    agent = build_agent(full_harness=run.args.full_harness)
    return agent.invoke({"messages": [{"role": "user", "content": run.prompt}]}, run.config)


def check(evidence: Evidence) -> list[str]:
    """A model can type the marker, but it cannot type a tool call or the tool's result."""
    results = evidence.results("get_weather")
    required = {
        "The model made no structured get_weather call.": evidence.calls("get_weather"),
        "No successful ToolMessage carries the id of such a call.": results,
        f"No tool result has the marker {MARKER}.": any(MARKER in text for text in results),
        f"The final answer lacks the marker {MARKER}.": MARKER in evidence.final_answer,
    }
    return [complaint for complaint, found in required.items() if not found]


CHAPTER = Chapter(
    scene="quickstart",
    summary="Ask a first Deep Agent about the weather.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=SCRIPT,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
