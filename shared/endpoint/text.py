"""Find what does not belong in an answer: reasoning, and tool calls written as text."""

import json
import re
from collections.abc import Collection

_OPEN, _CLOSE = "<think>", "</think>"
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_FENCED = re.compile(r"```\w*\s*(.*)```", re.DOTALL)
# Some chat templates open the tag themselves. A sentence about the tag has a space or a quote.
_LONE_CLOSE = re.compile(r"""(?<![ `'"“])</think>|</think>(?=\n)""")
_CALL_MARKUP = re.compile(
    r"<(\w+:)?(tool_calls?|function_calls?|tool_use)>\s*([{\[<]|[\w.-]+\s*[<{(\n]|$)"
    r"|<function=[\w.-]+>|<invoke name=|\[TOOL_CALLS\]|✿FUNCTION✿|to=functions\."
    r"|<[|｜] ?(tool[_▁]call|python_tag|DSML)"
)


class ThinkSplitter:
    """Part a leading `<think>` block from the answer, as the text arrives piece by piece."""

    def __init__(self) -> None:
        self.thinking = False
        self._answering = False
        self._held = ""

    def feed(self, piece: str) -> tuple[str, str]:
        """Return the (reasoning, answer) that are now certain."""
        if self._answering:
            return "", piece
        text, self._held, reasoning = self._held + piece, "", ""
        while self.thinking or text.lstrip().startswith(_OPEN):
            if not self.thinking:
                text = text.lstrip().removeprefix(_OPEN)
            thought, closed, text = text.partition(_CLOSE)
            self.thinking = not closed
            if self.thinking:
                self._held = thought[-len(_CLOSE) :]
                return reasoning + thought[: -len(_CLOSE)], ""
            reasoning += thought
        if _OPEN.startswith(text.lstrip()):
            self._held = text
            return reasoning, ""
        self._answering = True
        return reasoning, text.lstrip("\n")

    def flush(self) -> str:
        return "" if self.thinking else self._held.lstrip()


def split_unopened_think(text: str) -> tuple[str, str]:
    """Return (reasoning, answer) for text that closes a `<think>` block it never opened."""
    close = _LONE_CLOSE.search(text)
    before = text[: close.start()] if close else ""
    if not close or _OPEN in before or before.count("```") % 2:
        return "", text
    return before, text[close.end() :].lstrip()


def is_written_call(text: str, tools: Collection[str]) -> bool:
    """Whether the text is a tool call, as opposed to an answer that quotes one in a code block."""
    text = text.strip()
    if tools and (fenced := _FENCED.fullmatch(text)):
        text = fenced[1].strip()
    if _CALL_MARKUP.search(_CODE.sub("", text)):
        return True
    if python_call := re.fullmatch(r"\[?(?:functions\.)?([\w-]+)\(.*\)\]?", text, re.DOTALL):
        return python_call[1] in tools
    names = "|".join(re.escape(json.dumps(name)) for name in tools)
    return bool(
        names
        and text.endswith(("}", "]", "```"))
        and re.search(rf'"(name|tool|function|action)"\s*:\s*({names})', text)
        and re.search(r'"(arguments|parameters|args|action_input)"\s*:', text)
    )
