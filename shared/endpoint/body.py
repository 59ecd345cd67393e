"""Read a response body as JSON events, whatever its content type claims."""

import json
import time
from collections.abc import Iterator
from typing import Any

import httpx2

MAX_BYTES = 64 * 2**20
# A stream that keeps making progress still ends, after this many timeouts.
MAX_TIMEOUTS = 10


class Body:
    """Server-sent events come out of `feed`. Anything else is kept as `rest`: JSON, or a page."""

    def __init__(self, response: httpx2.Response, timeout: float) -> None:
        self.done, self._may_stream = False, response.status_code == 200
        self._charset = response.encoding or "utf-8"  # for `rest`; events are always UTF-8
        self._timeout = timeout
        self._started = self._progressed = time.monotonic()
        self._size = 0
        self._line = bytearray()
        self._event: list[bytes] = []
        self._is_error = False
        self._rest: list[bytes] = []

    @property
    def rest(self) -> str:
        return b"\n".join(self._rest).decode(self._charset, "replace").strip()

    def progress(self) -> None:
        """Restart the clock. Keep-alive bytes and empty events never do."""
        self._progressed = time.monotonic()

    def feed(self, data: bytes) -> Iterator[Any]:
        self._size += len(data)
        if self._size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        self._line += data
        if b"\n" in data:
            *lines, self._line = self._line.split(b"\n")
            for line in lines:
                yield from self._read(bytes(line).removeprefix(b"\xef\xbb\xbf").strip())
        deadline = min(self._progressed, self._started + self._timeout * (MAX_TIMEOUTS - 1))
        if time.monotonic() > deadline + self._timeout and not self.done:
            raise TimeoutError

    def close(self) -> Iterator[Any]:
        yield from self.feed(b"\n\n")

    def _read(self, line: bytes) -> Iterator[Any]:
        name, _, value = line.partition(b":")
        if not self._may_stream:
            self._rest.append(line.removeprefix(b"data:"))
        elif self.done or (name, value.strip()) == (b"data", b"[DONE]"):
            self.done = True
        elif name == b"data" and value.strip().isalpha():
            return  # a heartbeat such as "ping"
        elif name in (b"data", b"error") and value.strip():
            self._event.append(value)
            self._is_error = name == b"error"
            if len(self._event) == 1:  # some servers send no blank line after it
                yield from self._whole_event()
        elif name not in (b"", b"data", b"event", b"id", b"retry"):
            self._rest.append(line)
        elif not line and self._event:
            yield from self._whole_event()
            if self._event:
                raise ValueError("a stream event is cut off or is not JSON")

    def _whole_event(self) -> Iterator[Any]:
        try:
            event = json.loads(b"\n".join(self._event).decode(errors="replace"))
        except json.JSONDecodeError:
            return  # an event may span several lines
        self._event.clear()
        yield {"error": event} if self._is_error else event
