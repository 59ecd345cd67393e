"""Fit one request into the window: offload, summarize, and do both again if it is refused.

Start at `Fitting.answer`. Sizes are estimated tokens, and each is a part of the one before:

    window   what the endpoint is believed to accept
    room     what the system prompt and the tools leave of it for the history
    trigger  the size of history at which older messages are summarized
"""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypedDict

from deepagents.backends.protocol import WriteResult
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.constants import TAG_NOSTREAM
from openai import APIStatusError

from shared.endpoint import BadReplyError
from shared.endpoint.overflow import is_overflow
from shared.errors import RunStopped
from shared.harness.history import Entry, History, Summary
from shared.harness.offloading import as_file, largest_result, offload, offload_rules
from shared.harness.request_editor import AsyncHandler, Request, Response
from shared.harness.summarization import Window, as_text, summarize
from shared.tokens import count_json, count_message, count_text, window_of

SMALLEST_ROOM = 600
LONGEST_SUMMARY = 800  # words
SOURCE = {"lc_source": "summarization"}


class Record(TypedDict):
    """What a thread remembers, as plain data."""

    summary: Summary | None
    notes: dict[str, str]  # a message's key -> what is sent in its place
    windows: dict[str, int]  # what the endpoint has taught, for each model and configured window


@dataclass(frozen=True)
class Settings:
    root: str  # the backend's folder for offloaded text
    above: int | None
    max_calls: int


@dataclass(frozen=True)
class Calls:
    """All the I/O, so that `invoke` and `ainvoke` share the logic."""

    answer: AsyncHandler
    summarize: Callable[[list[AnyMessage], RunnableConfig], Awaitable[AIMessage]]
    write: Callable[[str, str], Awaitable[WriteResult]]


class Fitting:
    def __init__(self, request: Request, settings: Settings, calls: Calls) -> None:
        self._request, self._settings, self._calls = request, settings, calls
        self._folder = f"{settings.root}/large_tool_results"
        state: Mapping[str, Any] = request.state
        self.saved: Record = state.get("compaction") or Record(summary=None, notes={}, windows={})
        self._history = History(request, self.saved["summary"], self.saved["notes"])

        self._configured = window_of(request.model)
        self._window_key = f"{getattr(request.model, 'model_name', '')}:{self._configured}"
        # Many servers count the reply's cap against the window.
        self._reply_cap: int = getattr(request.model, "max_tokens", None) or 0
        self._usable = self._configured - min(self._reply_cap, self._configured // 2)
        self._window = Window(self.saved["windows"].get(self._window_key, self._usable))

        prompt = count_message(request.system_message) if request.system_message else 0
        self._overhead = prompt + count_json([convert_to_openai_tool(t) for t in request.tools])

    @property
    def record(self) -> Record:
        windows = dict(self.saved["windows"])
        if self._window.tokens < self._usable:
            windows[self._window_key] = self._window.tokens
        return Record(summary=self._history.summary, notes=self._history.notes, windows=windows)

    async def answer(self) -> Response:
        history = self._history
        while history.question_tokens + history.rule_tokens > self._configured:
            await self._move_rules_or_fail(f"DEEPAGENT_MAX_INPUT_TOKENS is {self._configured:,}.")
        await self._compact_ahead_of_time()
        while True:
            sent = self._overhead + history.tokens
            try:
                with _recognizing_overflow():
                    request = self._request.override(messages=history.messages)
                    response = await self._calls.answer(request)
            except ContextOverflowError as refusal:
                self._window.refused(sent)
                if not await self._compact_after_refusal():
                    await self._move_rules_or_fail(str(refusal))
            else:
                self._learn_from_usage(response, sent)
                return response

    @property
    def _room(self) -> int:
        return max(self._window.tokens - self._overhead, SMALLEST_ROOM)

    @property
    def _trigger(self) -> int:
        """The last quarter is for the reply, and for the error of the estimate."""
        return min(self._room * 3 // 4, self._settings.above or self._room)

    def _learn_from_usage(self, response: Response, estimate: int) -> None:
        """An endpoint that counts more tokens than we do holds fewer of ours."""
        usage = getattr(response.result[0], "usage_metadata", None)
        counted = usage["input_tokens"] if usage else 0
        # A small request proves little: much of it is the server's chat template.
        if counted > max(self._usable // 4, estimate * 11 // 10):
            holds = max(self._usable * estimate // counted, self._usable // 2)
            self._window.tokens = min(self._window.tokens, holds)

    async def _compact_ahead_of_time(self) -> None:
        history = self._history
        files = self._offload()
        if history.tokens > self._trigger:
            old = history.older(keep=self._trigger // 4, newest=self._room * 3 // 4)
            # Behind a long request the history is always above the trigger: wait for a real gain.
            gain = sum(entry.tokens for entry in old if entry is not history.question)
            if old and (gain >= self._trigger // 4 or history.tokens >= self._room):
                files |= await self._summarize(old)
        await self._save(files)

    async def _compact_after_refusal(self) -> bool:
        """Keep only the newest step. Return whether a retry would send anything different."""
        history, before = self._history, self._history.tokens
        files = self._offload()
        old = history.older(keep=0, newest=self._room * 3 // 4)
        # With nothing older, the summary itself may be too long for the smaller window.
        if old or (history.summary and history.tokens - history.question_tokens > self._room):
            files |= await self._summarize(old)
        await self._save(files)
        return bool(old) or history.tokens < before

    def _offload(self) -> dict[str, str]:
        return offload(self._history, self._room, self._configured, self._folder)

    async def _move_rules_or_fail(self, reason: str) -> None:
        """Only what is never summarized is left. Its largest part decides what can be done."""
        question, rules = self._history.question_tokens, self._history.rule_tokens
        if self._overhead >= max(question, rules):
            fix = "Shorten the system prompt, offer fewer tools, or use a larger window."
        elif question >= rules:
            fix = "Shorten or split the message; the thread can go on."
        elif files := offload_rules(self._history, self._room, self._folder):
            return await self._save(files)
        else:
            fix = (
                "Shorten the system messages. Once a request after them has failed, the thread "
                "goes on with their start, and the rest in a file."
            )
        raise ContextOverflowError(
            f"The request is too large for the context window: the message has about {question:,} "
            f"tokens, system messages {rules:,}, and the system prompt and tools "
            f"{self._overhead:,}. {fix} {reason}"
        ) from None

    async def _summarize(self, old: list[Entry]) -> dict[str, str]:
        """Replace `old` with a summary, and return the file that holds the originals."""
        previous, max_calls = self._history.summary, self._settings.max_calls
        texts = [f"Earlier summary: {previous['text']}"] if previous else []
        texts += [as_text(self._to_read(entry)) for entry in old]
        if (size := sum(map(count_text, texts))) > max_calls * self._window.piece:
            raise RunStopped(
                f"A history of {size:,} tokens cannot be summarized in {max_calls} model calls. "
                "Raise max_model_calls, or use a model with a larger window."
            )
        words = min(self._trigger // 8, self._reply_cap // 3 or LONGEST_SUMMARY, LONGEST_SUMMARY)
        text = await summarize(texts, self._window, words, self._ask_for_summary)

        originals = [f"Earlier messages: {previous['path']}"] if previous else []
        originals += [as_text(entry.shown) for entry in old]
        path, content = as_file(f"{self._settings.root}/conversation_history", "\n".join(originals))
        through = previous["through"] if previous and not old else old[-1].key
        self._history.replace_older(Summary(text=text, through=through, path=path))
        return {path: content}

    def _to_read(self, entry: Entry) -> AnyMessage:
        """The original, unless it is bulk that the agent has had its chance to page through."""
        offered = entry.key in self.saved["notes"]
        most = largest_result(self._room) if offered else self._configured
        return entry.original if count_message(entry.original) <= most else entry.shown

    async def _ask_for_summary(self, prompt: list[AnyMessage]) -> str:
        # The tag keeps the summary out of the "messages" stream; this event is its status line.
        self._request.runtime.stream_writer(dict(SOURCE))
        config: RunnableConfig = {"metadata": SOURCE, "tags": [TAG_NOSTREAM]}
        with _recognizing_overflow():
            reply = await self._calls.summarize(prompt, config)
        # A plain ChatOpenAI returns half a reply as if it were whole.
        reason = reply.response_metadata.get("finish_reason")
        if reason in ("length", "content_filter", "error"):
            raise BadReplyError(
                f"The summary was cut off (finish_reason {reason}), so the history stays as it "
                "was. Try again, or raise the model's output cap."
            )
        return reply.text.strip()

    async def _save(self, files: dict[str, str]) -> None:
        for path, text in files.items():
            if error := (await self._calls.write(path, text)).error:
                raise RunStopped(
                    f"Cannot save {path} ({error}), so the history stays as it was. "
                    "Give the agent a backend that can write to that folder."
                )


@contextmanager
def _recognizing_overflow() -> Iterator[None]:
    """A plain ChatOpenAI knows "too long" in only a few vendors' words."""
    try:
        yield
    except APIStatusError as error:
        if is_overflow(error.status_code, error.message):
            raise ContextOverflowError(error.message) from error
        raise
