"""Take a thread back to the end of an earlier step, to plan again from there."""

from p04_planning.progress import Rollback
from p04_planning.side_effects import side_effects
from p04_planning.steps import steps_of
from p04_planning.threads import saved_state
from shared.errors import ConfigError
from shared.harness import Agent


def roll_back(agent: Agent, thread_id: str, step: int, advice: str = "") -> Rollback:
    """Fork the thread; `invoke(None, ...)` then goes on from the fork. Nothing is deleted."""
    state = saved_state(agent, thread_id)
    latest = len(steps_of(state.values.get("messages", [])))
    if not 0 <= step <= latest:
        raise ConfigError(f"Thread {thread_id!r} has no step {step}. Choose from 0 to {latest}.")
    rollback: Rollback = {
        "step": step,
        "advice": advice,
        "side_effects": side_effects(state.values),
    }
    # Follow the parents: `get_state_history` also lists branches that earlier rollbacks left.
    while state.next != ("model",) or len(steps_of(state.values["messages"])) != step:
        if not state.parent_config or (state.metadata or {}).get("source") == "input":
            raise ConfigError(f"Step {step} has not finished. Resume, or choose an earlier step.")
        state = agent.get_state(state.parent_config)
    agent.update_state(state.config, {"rollback": rollback})
    return rollback
