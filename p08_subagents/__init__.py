"""Chapter 8: subagents, one at a time and in parallel."""

from p08_subagents.agent import create_agent
from p08_subagents.delegation import DelegateTool, create_subagent_tools

__all__ = ["DelegateTool", "create_agent", "create_subagent_tools"]
