"""The tiny model fails most checks. Each chapter must still end in a verdict and a sentence."""

import pytest

from shared.harness import CallBudget
from tests.real.llama import llama_endpoint
from tests.test_chapters import demo, each_chapter

pytestmark = pytest.mark.real


@each_chapter
def test_the_server_accepts_the_requests_and_the_verdict_is_plain(chapter, report):
    # The tiny model may loop, so all the agents of a scenario share a small budget.
    with llama_endpoint(max_reply=64), CallBudget(4).charging({}):
        result = report(demo(chapter).CHAPTER)
    assert result["usage"]["input_tokens"], result
    assert "Traceback" not in result["stderr"]
    assert "refused the request" not in result["stderr"]
    assert (result["status"], result["exit"]) in [("passed", 0), ("failed", 1)]
    assert (result["status"] == "failed") == bool(result["stderr"].strip())
    assert result["status"] == "failed" or result["tool_results"]
