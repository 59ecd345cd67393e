import json
import random

import pytest

from p02_quickstart.probe.command import main
from tests.real.llama import llama_endpoint

pytestmark = pytest.mark.real


def test_the_probe_sees_what_llama_cpp_can_and_cannot_do(capsys, monkeypatch):
    with llama_endpoint(window=4096, max_reply=64), monkeypatch.context() as patch:
        patch.delenv("DEEPAGENT_PROVIDER_PROFILE")
        random.seed(1)  # the tiny model can repeat most numbers, but not all
        code = main(["--json", "--concurrency", "1"])
    result = json.loads(capsys.readouterr().out)
    status = {each["check"]: each["status"] for each in result["checks"]}
    assert code == 0
    for check in ("models", "tool_calling", "streaming_tool_calls", "usage", "context_window"):
        assert status[check] == "passed", result
    assert status["vision"] == status["forced_tool_choice"] == "failed"
    assert result["env"] == [
        "DEEPAGENT_PROVIDER_PROFILE=llama-cpp",
        "DEEPAGENT_MODEL=smol",
        "DEEPAGENT_MAX_INPUT_TOKENS=4096",
    ]
