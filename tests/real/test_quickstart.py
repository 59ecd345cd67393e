import pytest

from p02_quickstart import live_demo
from tests.real.llama import llama_endpoint

pytestmark = pytest.mark.real


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_the_live_check_passes(report, flags):
    with llama_endpoint():
        result = report(live_demo.CHAPTER, *flags)
    assert result["status"] == "passed", result
    assert result["usage"]["input_tokens"] > 0


def test_it_fails_when_the_model_invents_the_weather(report):
    with llama_endpoint(examples=False, max_reply=512):
        result = report(live_demo.CHAPTER)
    assert (result["exit"], result["tool_calls"]) == (1, [])
    assert "no structured get_weather call" in result["error"]


def test_a_wrong_key_gets_a_sentence(report, monkeypatch):
    with llama_endpoint(), monkeypatch.context() as patch:
        patch.setenv("DEEPAGENT_API_KEY", "not-the-right-key")
        result = report(live_demo.CHAPTER)
    assert result["exit"] == 1
    assert "HTTP 401" in result["error"]
    assert "DEEPAGENT_API_KEY in the process environment" in result["error"]
