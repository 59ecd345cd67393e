"""The history as the model sees it: a summary, then recent messages. The stored one is intact."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypedDict

from langchain_core.messages import AnyMessage, HumanMessage

from shared.harness.request_editor import Request
from shared.tokens import count_message, count_text

NOT_STORED = -1


class Summary(TypedDict):
    text: str
    through: str  # the key of the last message that it covers
    path: str  # the file that holds those messages


@dataclass
class Entry:
    """One message: what is stored, and what is sent for it."""

    place: int  # in the stored history
    key: str  # empty if middleware added the message for this call alone
    original: AnyMessage
    shown: AnyMessage
    tokens: int = 0

    def show(self, note: str) -> None:
        """Send `note` in place of the message's text. Pictures stay."""
        content = self.original.content
        blocks = [] if isinstance(content, str) else content
        pictures = [block for block in blocks if isinstance(block, dict) and "text" not in block]
        replaced = [{"type": "text", "text": note}, *pictures] if pictures else note
        self.shown = self.original.model_copy(update={"content": replaced})
        self.tokens = count_message(self.shown)


class History:
    def __init__(self, request: Request, summary: Summary | None, notes: dict[str, str]) -> None:
        stored = request.state["messages"]
        # A message given as a string or a tuple has no id. If it moves, its key must change.
        self._keys = [m.id or f"{n}:{len(m.content)}" for n, m in enumerate(stored)]
        self.entries = [
            Entry(place, "" if place == NOT_STORED else self._keys[place], message, message)
            for place, message in zip(stored_places(request), request.messages, strict=True)
        ]
        asked = (e for e in reversed(self.entries) if e.key and e.original.type == "human")
        self.question = next(asked, None)  # the user's current request
        talk = [n for n, message in enumerate(stored) if message.type != "system"][-2:]
        # The place of the previous request, if it was never answered.
        self.failed = talk[0] if [stored[n].type for n in talk] == ["human"] * 2 else NOT_STORED
        self.summary: Summary | None = None
        self._covered = NOT_STORED  # the place of the last message that the summary covers
        if summary and summary["through"] in self._keys:
            self.replace_older(summary)
        for entry in self.entries:
            if entry.key in notes:
                entry.show(notes[entry.key])
            else:
                entry.tokens = count_message(entry.original)

    @property
    def messages(self) -> list[AnyMessage]:
        recent = [entry.shown for entry in self._sent]
        if not self.summary:
            return recent
        text = (
            f"Summary of the conversation so far (the file {self.summary['path']} has it in "
            f"full):\n<summary>\n{self.summary['text']}\n</summary>"
        )
        return [HumanMessage(text, additional_kwargs={"lc_source": "summarization"}), *recent]

    @property
    def tokens(self) -> int:
        summary = count_text(self.summary["text"]) if self.summary else 0
        return summary + sum(entry.tokens for entry in self._sent)

    @property
    def rules(self) -> list[Entry]:
        """The system messages, which are never summarized."""
        return [entry for entry in self.entries if entry.original.type == "system"]

    @property
    def rule_tokens(self) -> int:
        return sum({rule.shown.text: rule.tokens for rule in self.rules}.values())

    @property
    def _sent(self) -> list[Entry]:
        """An application may store its rules again with every turn. They are sent once."""
        last = {rule.shown.text: rule for rule in self.rules}
        return [e for e in self.entries if e.original.type != "system" or last[e.shown.text] is e]

    @property
    def question_tokens(self) -> int:
        return self.question.tokens if self.question else 0

    @property
    def notes(self) -> dict[str, str]:
        return {e.key: e.shown.text for e in self.entries if e.key and e.shown is not e.original}

    def older(self, keep: int, newest: int) -> list[Entry]:
        """What to summarize: all that lies before the last `keep` tokens.

        The newest step, a message or a call with its results, stays if it fits in `newest` tokens.
        """
        cut, tokens, limit = len(self.entries), 0, max(keep, newest)
        for n, entry in reversed(list(enumerate(self.entries))):
            tokens += 0 if self._is_pinned(entry) else entry.tokens
            if tokens > limit:
                break
            if entry.key and entry.original.type != "tool":  # a call stays with its results
                cut, limit = n, keep
        old = [entry for entry in self.entries[:cut] if entry.place > self._covered]
        return [] if all(map(self._is_pinned, old)) else old

    def replace_older(self, summary: Summary) -> None:
        self.summary, self._covered = summary, self._keys.index(summary["through"])
        self.entries = [e for e in self.entries if e.place > self._covered or self._is_pinned(e)]

    def _is_pinned(self, entry: Entry) -> bool:
        """Rules, the current request, and whatever middleware added for this call alone."""
        return entry is self.question or entry.original.type == "system" or not entry.key


def stored_places(request: Request) -> Iterator[int]:
    """Where each message is stored. Other middleware may have added, dropped or copied some."""
    stored = request.state["messages"]
    known = {message.id or id(message): n for n, message in enumerate(stored)}
    for n, message in enumerate(request.messages):
        place = known.get(message.id or id(message), NOT_STORED)
        if place == NOT_STORED and n < len(stored):
            place = n if (stored[n].id, stored[n].type) == (message.id, message.type) else place
        yield place
