"""Two stages: the agent looks an order up, then a formatter turns the outcome into an object."""

import sys
from datetime import date
from typing import Any, Literal

from deepagents import create_deep_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.outputs import LLMResult
from langchain_core.runnables.config import merge_configs
from langchain_core.tools import tool
from langgraph.types import Checkpointer
from pydantic import BaseModel, Field

from p06_structured_output.script import SCRIPT
from p06_structured_output.second_stage import StructuredOutput
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter
from shared.runner.terminal import Terminal

QUESTION = "Where is order A-1042?"
SYSTEM_PROMPT = "Use get_order for questions about orders."
ORDERS = {
    "A-1042": "已发货，共 3 件，预计 2026 年 3 月 14 日送达",
    "A-1043": "待发货，共 1 件，送达日期未定",
}


class Delivery(BaseModel):
    order_id: str
    # Leave the model an honest way out: a schema that demands a value gets an invented one.
    status: Literal["waiting", "shipped", "delivered", "unknown"]
    items: int | None = Field(ge=1)
    arrives: date | None


@tool
def get_order(order_id: str) -> str:
    """Look up an order by its id."""
    return f"{order_id}：{ORDERS.get(order_id, '没有这个订单')}（教学示例数据）"


def build_agent(
    *,
    model: BaseChatModel | None = None,
    checkpointer: Checkpointer = None,
    full_harness: bool = False,
) -> Agent:
    model = model or build_model()
    return create_deep_agent(
        model=model,
        tools=[get_order],
        system_prompt=SYSTEM_PROMPT,
        checkpointer=checkpointer,
        **harness(main_only=[StructuredOutput(model, Delivery)], full=full_harness),
    )


class ShowAttempts(BaseCallbackHandler):
    """The formatter's replies never enter the conversation, so the demo prints them."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        if "formatter" in kwargs["tags"]:
            self.terminal.say(f"formatter: {' '.join(response.generations[0][0].text.split())}")


def scenario(run: Run) -> dict[str, Any]:
    agent = build_agent(full_harness=run.args.full_harness)
    config = merge_configs(run.config, {"callbacks": [ShowAttempts(run.terminal)]})
    state = agent.invoke(run.question, config)
    delivery: Delivery = state["structured_response"]
    run.details["structured_response"] = delivery.model_dump(mode="json")
    return {**state, "answer": repr(delivery)}


def check(evidence: Evidence) -> list[str]:
    """Valid is not the same as true, so the object is compared with the order's record."""
    record = Delivery(order_id="A-1042", status="shipped", items=3, arrives=date(2026, 3, 14))
    looked_up = any(ORDERS["A-1042"] in text for text in evidence.results("get_order"))
    required = {
        "No get_order call returned order A-1042.": looked_up,
        f"The object should be {record!r}.": evidence.state["structured_response"] == record,
    }
    return [complaint for complaint, found in required.items() if not found]


CHAPTER = Chapter(
    scene="structured_output",
    summary="Turn an agent's work into a validated Pydantic object.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=SCRIPT,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
