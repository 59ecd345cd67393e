"""Find what does not belong in an answer: reasoning, errors, and tool calls written as text."""

import ast
import json
import re
from collections.abc import Collection

_THINK_TAGS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "seed:think")},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
# Some chat templates open the tag themselves. Inside a sentence, it is only being talked about.
_LONE_CLOSE = re.compile(r"(^|(?<=[.!?。！？]))[ ]?</think>", re.MULTILINE)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_CALL_MARKUP = re.compile(
    r"<(\w+:)?(tool_?calls?|function_calls?|tool_use)>\s*+([{\[]|<\w|[\w.-]++\s*+([{(]|<\w)|$)"
    r"|\[TOOL_CALLS\]\s*+\w*+[\[{]|<function=[\w.-]+>|<invoke name=|✿FUNCTION✿|to=functions\."
    r"|<[|｜] ?(tool[_▁]call|FunctionCall|python_tag|DSML)",
    re.IGNORECASE,
)
_ERROR_LABEL = re.compile(r'\{\s*"|\W*(\w*(error|exception)( code)?|错误)\s*[]:：]', re.IGNORECASE)
_EXPLAINING = re.compile(
    r"(^|[.,;:] )(if|when|once)\b"
    r"|\b(means|refers|usually|often|typically|for example|will|you can)\b"
    r"|(\b(the|a|an|and|or|of|to|is|that)|[,:，：])$|\*\*|\n|如果|时，|是指|通常|例如|就会|可以",
    re.IGNORECASE,
)


class ThinkSplitter:
    """Part a leading `<think>` block from the answer, as the text arrives piece by piece."""

    def __init__(self) -> None:
        self._close = self._held = ""
        self._answering = False

    @property
    def thinking(self) -> bool:
        return bool(self._close)

    def feed(self, piece: str) -> tuple[str, str]:
        """Return the (reasoning, answer) that are now certain."""
        if self._answering:
            return "", piece
        text, self._held, reasoning = self._held + piece, "", ""
        while True:
            if self._close:
                thought, closed, text = text.partition(self._close)
                if not closed:
                    self._held = thought[-len(self._close) :]
                    return reasoning + thought[: -len(self._close)], ""
                self._close, reasoning = "", reasoning + thought
            start = text.lstrip()
            if not (opened := next(filter(start.startswith, _THINK_TAGS), None)):
                break
            self._close, text = _THINK_TAGS[opened], start.removeprefix(opened)
        if any(tag.startswith(start) for tag in _THINK_TAGS):
            self._held = text.lstrip("\n")
            return reasoning, ""
        self._answering = True
        return reasoning, text.lstrip("\n")

    def flush(self) -> str:
        return "" if self.thinking else self._held.lstrip()


def split_unopened_think(text: str) -> tuple[str, str]:
    """Return (reasoning, answer) for text that closes a `<think>` block it never opened."""
    close = _LONE_CLOSE.search(text) if "</think>" in text else None
    before = text[: close.start()] if close else ""
    if not close or "<think>" in before or before.count("```") % 2:
        return "", text
    return before, text[close.end() :].lstrip()


def is_error_report(text: str) -> bool:
    """Whether the text is a server's error, as opposed to half an answer that talks about one.

    A report is labelled as one, or it is terse and explains nothing. Figures may lengthen it.
    """
    text = text.strip()
    longest = 400 if re.search(r"\d{3}", text) else 100
    return bool(_ERROR_LABEL.match(text)) or (len(text) <= longest and not _EXPLAINING.search(text))


def is_written_call(text: str, tools: Collection[str]) -> bool:
    """Whether the text is a tool call, as opposed to an answer that talks about one."""
    text = text.strip()
    if tools and text.count("```") == 2 and text.startswith("```") and text.endswith("```"):
        text = text[:-3].partition("\n")[2].strip()
    if _CALL_MARKUP.search(_CODE.sub("", text)):
        return True
    return bool(tools) and (_ends_in_json_call(text, tools) or _is_python_call(text, tools))


def _ends_in_json_call(text: str, tools: Collection[str]) -> bool:
    names = "|".join(re.escape(json.dumps(name)) for name in tools)
    return bool(
        re.search(r"[}\]]\s*(```|</\w+>)?$", text[-40:])
        and re.search(rf'"(name|tool|function|action)"\s*:\s*({names})', text)
        # Parameters that begin with their type are the tool's schema, not a call.
        and re.search(
            r'"(arguments|parameters|args|action_input)"\s*:(?!\s*\{\s*"(type|properties)"\s*:)',
            text,
        )
    )


def _is_python_call(text: str, tools: Collection[str]) -> bool:
    called = re.match(r"(\[|print\()?(\w+\.)?(\w+)\(", text)
    try:
        return bool(called and called[3] in tools and ast.parse(text, mode="eval"))
    except (SyntaxError, ValueError, RecursionError):
        return False
