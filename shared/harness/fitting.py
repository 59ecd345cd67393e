"""Fit one request into the window: offload, summarize, and do both again if it is refused."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict

from deepagents.backends.protocol import WriteResult
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.constants import TAG_NOSTREAM

from shared.errors import RunStopped
from shared.harness.history import Entry, History, Summary
from shared.harness.offloading import as_file, largest_result, offload
from shared.harness.request_editor import AsyncHandler, Request, Response
from shared.harness.summarization import Window, as_text, summarize
from shared.tokens import count_json, count_message, count_text

DEFAULT_WINDOW = 32_000
SMALLEST_ROOM = 600
LONGEST_SUMMARY = 800  # words
SOURCE = {"lc_source": "summarization"}


class Record(TypedDict):
    """What a thread remembers, as plain data."""

    summary: Summary | None
    notes: dict[str, str]  # a message's key -> what is sent in its place
    windows: dict[str, int]  # what refusals have taught, for each model and configured window


@dataclass(frozen=True)
class Settings:
    root: str  # the backend's folder for offloaded text
    above: int | None
    max_calls: int


@dataclass(frozen=True)
class Calls:
    answer: AsyncHandler
    invoke: Callable[[list[AnyMessage], RunnableConfig], Awaitable[AIMessage]]
    write: Callable[[str, str], Awaitable[WriteResult]]


class Fitting:
    def __init__(self, request: Request, settings: Settings, calls: Calls) -> None:
        self._request, self._settings, self._calls = request, settings, calls
        state: Mapping[str, Any] = request.state
        self.saved: Record = state.get("compaction") or Record(summary=None, notes={}, windows={})
        self._history = History(request, self.saved["summary"], self.saved["notes"])

        model = request.model
        self._limit: int = (model.profile or {}).get("max_input_tokens") or DEFAULT_WINDOW
        self._key = f"{getattr(model, 'model_name', '')}:{self._limit}"
        # Many servers count the reply's cap against the window.
        self._reply_cap: int = getattr(model, "max_tokens", None) or 0
        self._usable = self._limit - min(self._reply_cap, self._limit // 2)
        self._window = Window(self.saved["windows"].get(self._key, self._usable))
        self._fixed = count_json([convert_to_openai_tool(tool) for tool in request.tools])
        self._fixed += count_message(request.system_message) if request.system_message else 0
        self._question = self._history.question.tokens if self._history.question else 0

    @property
    def record(self) -> Record:
        learned = {self._key: self._window.tokens} if self._window.tokens < self._usable else {}
        history, windows = self._history, self.saved["windows"] | learned
        return Record(summary=history.summary, notes=history.notes, windows=windows)

    async def answer(self) -> Response:
        if self._question > self._limit:
            raise self._too_large(f"DEEPAGENT_MAX_INPUT_TOKENS allows {self._limit:,}.")
        await self._compact(refused=False)
        while True:
            request = self._request.override(messages=self._history.messages)
            try:
                return await self._calls.answer(request)
            except ContextOverflowError as error:
                refusal = str(error)
            self._window.refused(self._fixed + self._history.tokens)
            if not await self._compact(refused=True):
                raise self._too_large(refusal)

    @property
    def _room(self) -> int:
        return max(self._window.tokens - self._fixed, SMALLEST_ROOM)

    @property
    def _trigger(self) -> int:
        """The last quarter is for the reply, and for the error of the estimate."""
        return min(self._room * 3 // 4, self._settings.above or self._room)

    async def _compact(self, *, refused: bool) -> bool:
        """Return whether that made a difference."""
        history, room, before = self._history, self._room, self._history.tokens
        files = offload(history, room, self._limit, f"{self._settings.root}/large_tool_results")
        old = []
        if refused or history.tokens > self._trigger:
            old = history.older(keep=0 if refused else self._trigger // 4, newest=room * 3 // 4)
        # Behind a long request the history is always above the trigger. Wait for a worthwhile gain.
        gain = sum(entry.tokens for entry in old if entry is not history.question)
        if not refused and history.tokens < room and gain < self._trigger // 4:
            old = []
        if old or (refused and history.summary and history.tokens - self._question > room):
            files |= await self._summarize(old)
        for path, text in files.items():
            if error := (await self._calls.write(path, text)).error:
                raise RunStopped(
                    f"Cannot save {path} ({error}), so the history stays as it was. "
                    "Give the agent a backend that can write to that folder."
                )
        return bool(old) or history.tokens < before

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
        text = await summarize(texts, self._window, words, self._ask)

        originals = [f"Earlier messages: {previous['path']}"] if previous else []
        originals += [as_text(entry.shown) for entry in old]
        path, content = as_file(f"{self._settings.root}/conversation_history", "\n".join(originals))
        through = previous["through"] if previous and not old else old[-1].key
        self._history.replace_older(Summary(text=text, through=through, path=path))
        return {path: content}

    def _to_read(self, entry: Entry) -> AnyMessage:
        """The original, unless it is bulk that the agent has had its chance to page through."""
        offered = entry.key in self.saved["notes"]
        most = largest_result(self._room) if offered else self._limit
        return entry.original if count_message(entry.original) <= most else entry.shown

    async def _ask(self, prompt: list[AnyMessage]) -> str:
        # The tag keeps the summary out of the "messages" stream; this event is its status line.
        self._request.runtime.stream_writer(dict(SOURCE))
        reply = await self._calls.invoke(prompt, {"metadata": SOURCE, "tags": [TAG_NOSTREAM]})
        return reply.text.strip()

    def _too_large(self, reason: str) -> ContextOverflowError:
        return ContextOverflowError(
            f"The request is too large for the context window: the message has about "
            f"{self._question:,} tokens, and the system prompt and tools {self._fixed:,}. Shorten "
            f"or split the larger; the thread can go on. {reason}"
        )
