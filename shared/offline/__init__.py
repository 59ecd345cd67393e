"""A scripted OpenAI-compatible server. It stands in for the model; everything else really runs."""

from shared.offline.script import ANY, Raw, Reply, Request, ScriptError, Step, call, events
from shared.offline.server import ScriptedServer, offline_endpoint

__all__ = [
    "ANY",
    "Raw",
    "Reply",
    "Request",
    "ScriptError",
    "ScriptedServer",
    "Step",
    "call",
    "events",
    "offline_endpoint",
]
