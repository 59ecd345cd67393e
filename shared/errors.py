"""Expected failures. Each message names the cause and the fix, so it needs no traceback."""

from langchain_core.exceptions import ModelError


class ConfigError(ValueError):
    """A setting, an argument or an input file is wrong. Commands exit with 2."""


class RunStopped(ModelError):
    """A limit or a guard ended the whole run, subagents included. Commands exit with 1.

    It is a `ModelError` so that LangChain's retry helpers know not to try again.
    """
