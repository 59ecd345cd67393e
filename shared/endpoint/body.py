"""Read a response body as JSON events, whatever its content type claims."""

import json
import time
from collections.abc import Iterator
from typing import Any

MAX_BYTES = 64 * 2**20
# A stream that keeps making progress still ends, after this many timeouts.
MAX_TIMEOUTS = 10


class Body:
    """Server-sent events come out of `feed`. Anything else is kept as `rest`: JSON, or a page."""

    def __init__(self, timeout: float) -> None:
        self._done = self.lingering = False
        self._timeout = timeout
        self._started = self._progressed = time.monotonic()
        self._size = 0
        self._line = bytearray()
        self._event: list[bytes] = []
        self._rest: list[bytes] = []

    @property
    def rest(self) -> str:
        return b"\n".join(self._rest).decode("utf-8-sig", "replace").strip()

    def progress(self) -> None:
        """Restart the clock. Keep-alive bytes and empty events never do."""
        self._progressed = time.monotonic()

    def feed(self, data: bytes) -> Iterator[Any]:
        # Reading on after [DONE] lets the connection be reused, unless more really comes.
        self.lingering = self._done
        self._size += len(data)
        if self._size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        self._line += data
        if b"\n" in data:
            *lines, self._line = self._line.split(b"\n")
            for line in lines:
                yield from self._read(bytes(line).removeprefix(b"\xef\xbb\xbf").strip())
        deadline = min(self._progressed, self._started + self._timeout * (MAX_TIMEOUTS - 1))
        if time.monotonic() > deadline + self._timeout and not self._done:
            raise TimeoutError

    def close(self) -> Iterator[Any]:
        yield from self.feed(b"\n\n")

    def _read(self, line: bytes) -> Iterator[Any]:
        name, _, value = line.partition(b":")
        if name == b"data" and value.strip() == b"[DONE]":
            self._done = True
        elif name in (b"data", b"error") and value.strip():
            self._event.append(value)
            try:
                event = json.loads(b"\n".join(self._event).decode(errors="replace"))
            except json.JSONDecodeError:
                return  # an event may span several lines
            self._event.clear()
            yield event if name == b"data" else {"error": event}
        elif name not in (b"", b"data", b"event", b"id", b"retry"):
            self._rest.append(line)
        elif not line and self._event:
            raise ValueError("a stream event is cut off or is not JSON")
