"""Move bulky text to files, leaving a note that says how to read it."""

import hashlib
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile

from shared.harness.history import Entry, History
from shared.tokens import count_text

LARGEST_RESULT = 20_000
LONGEST_PREVIEW = 1_000
LONGEST_NOTE = 60
# Old results go in batches, since each change to the history costs part of the prompt cache.
BATCH = 2_000
_LINE = re.compile(r"^.{300,}", re.MULTILINE)
_FOLD = re.compile(r".{1,300}$|.{150,299}[ ,，。]|.{300}")


def largest_result(room: int) -> int:
    return min(room // 4, LARGEST_RESULT)


def offload(history: History, room: int, window: int, folder: str) -> dict[str, str]:
    """Put notes in `history`, and return the files that they point to."""
    files = {}
    for entry, allowance in _too_bulky(history, room, window):
        path, text = as_file(folder, entry.original.text)
        entry.show(_note(path, text, allowance, room))
        files[path] = text
    return files


def offload_rules(history: History, room: int, folder: str) -> dict[str, str]:
    """The last resort for system messages that do not fit, once a request after them has failed."""
    earlier = [rule for rule in history.rules if rule.key and rule.place < history.failed]
    sizes = {rule.shown.text: rule.tokens for rule in earlier}
    left, bulky = sum(sizes.values()), set()
    for text in sorted(sizes, key=sizes.__getitem__, reverse=True):  # short rules stay if they can
        if left > largest_result(room):
            bulky.add(text)
            left -= sizes[text]
    path, moved = as_file(folder, "\n".join(text for text in sizes if text in bulky))
    note = _note(path, moved, largest_result(room), room)
    if count_text(note) >= sum(sizes.values()) - left:
        return {}
    for rule in earlier:
        if rule.shown.text in bulky:
            rule.show(note)
    return {path: moved}


def as_file(folder: str, text: str) -> tuple[str, str]:
    """A path and its content. Long lines are folded, since `read_file` pages by line."""
    name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
    return f"{folder}/{name}.txt", _LINE.sub(lambda line: "\n".join(_FOLD.findall(line[0])), text)


def _note(path: str, text: str, allowance: int, room: int) -> str:
    """The start of the text, and how to read on in pages that will not be moved in their turn."""
    if not allowance:
        return f"[Moved to {path} for read_file]"
    lines = text.split("\n")
    sizes = [count_text(line) + 1 for line in lines]
    preview = min(allowance // 2, LONGEST_PREVIEW)
    whole = sum(total <= preview for total in accumulate(sizes))
    start = "\n".join(lines[:whole]) if whole else f"{lines[0][:preview]}…"
    page = max(1, (largest_result(room) - LONGEST_NOTE) // max(sizes))
    return f"{start}\n[Moved to {path} ({len(lines)} lines). read_file offset={whole} limit={page}]"


def _too_bulky(history: History, room: int, window: int) -> Iterator[tuple[Entry, int]]:
    """Entries to move, each with the tokens it may keep. A rule sees what earlier rules left."""
    entries, largest = [entry for entry in history.entries if entry.key], largest_result(room)

    # Old results, once there is a batch of them.
    stale = [entry for entry in _read_earlier(entries) if _exceeds(entry, 0)]
    if sum(entry.tokens for entry in stale) > BATCH:
        yield from ((entry, 0) for entry in stale)

    # Any result that is large by itself.
    yield from ((e, largest) for e in entries if e.original.type == "tool" and _exceeds(e, largest))

    # Parallel results that are large together. Summarized unseen, they would be asked for again.
    newest = list(takewhile(lambda entry: entry.original.type == "tool", reversed(entries)))
    if sum(entry.tokens for entry in newest) > room * 2 // 3:
        share = max(room * 2 // 3 // len(newest) - LONGEST_NOTE, 0)
        yield from ((entry, share) for entry in newest if _exceeds(entry, share))

    # A request that was refused for its size stays in the thread. It must not block the next one.
    for entry, following in pairwise(e for e in entries if e.original.type != "system"):
        unanswered = entry.original.type == following.original.type == "human"
        if unanswered and _exceeds(entry, window):
            yield entry, largest


def _read_earlier(entries: list[Entry]) -> list[Entry]:
    """Tool results from before the previous turn that a model has already answered to."""
    messages = [entry.original for entry in entries]
    turns = [n for n, m in enumerate(messages) if m.type == "human"]
    replies = [n for n, m in enumerate(messages) if m.type == "ai" and m.response_metadata]
    end = min(turns[-2], replies[-1]) if turns[1:] and replies else 0
    return [entry for entry in entries[:end] if entry.original.type == "tool"]


def _exceeds(entry: Entry, allowance: int) -> bool:
    limit = allowance + LONGEST_NOTE
    return entry.tokens > limit and count_text(entry.shown.text) > limit
