"""Talk to the endpoint without any of the model's repairs, so that the probe sees it as it is."""

import time
from dataclasses import dataclass, field
from typing import Any

import httpx2
from langchain_core.exceptions import ModelInvalidRequestError

from shared.endpoint import Endpoint
from shared.endpoint.body import Body
from shared.endpoint.errors import lost_connection, parse, refusal, retry_pause

Json = dict[str, Any]
BUSY = (429, 502, 503, 504)
RETRIES = 2


@dataclass
class Client:
    """Serves one run of one check, and remembers what its report needs."""

    endpoint: Endpoint
    model: str
    window: int
    test_truncation: bool = False
    http_status: int | None = None
    request_id: str | None = None
    tokens: int = 0
    # The field names of a JSON answer. Repeats whose names differ are unstable.
    shape: tuple[str, ...] = ()
    # What this run learnt about the right settings: "profile", "window".
    findings: Json = field(default_factory=dict)

    def chat(self, messages: str | list[Json], **fields: Any) -> Json:
        """The reply's message, with `usage` added."""
        [reply] = self._complete(messages, fields)
        choice = reply["choices"][0]
        return {**choice["message"], "usage": reply.get("usage")}

    def stream(self, messages: str, **fields: Any) -> list[Json]:
        return self._complete(messages, {"stream": True, **fields})

    def models(self) -> list[Json]:
        return list(self.checked("/models")[0]["data"])

    def checked(self, path: str, body: Json | None = None) -> list[Json]:
        events = self.send(path, body)
        for event in events:
            if self.http_status != 200 or not isinstance(event, dict) or event.get("error"):
                raise refusal(self.http_status or 0, event, self.endpoint, self.model)
            self.tokens += (event.get("usage") or {}).get("total_tokens") or 0
        return events

    def send(self, path: str, body: Json | None) -> list[Any]:
        """The events of a stream, or the body as the only item. A busy server is asked again."""
        for failures in range(RETRIES + 1):
            events, response = self._send_once(path, body)
            pause = retry_pause(failures, response)
            if self.http_status not in BUSY or failures == RETRIES or pause is None:
                break
            time.sleep(pause)
        return events

    def _complete(self, messages: str | list[Json], fields: Json) -> list[Json]:
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        body = {"model": self.model, "messages": messages, **fields}
        try:  # the chapters' temperature, unless this model has a fixed one
            return self.checked("/chat/completions", {**body, "temperature": 0})
        except ModelInvalidRequestError as error:
            if "temperature" not in str(error):
                raise
        return self.checked("/chat/completions", body)

    def _send_once(self, path: str, body: Json | None) -> tuple[list[Any], httpx2.Response]:
        reader, events = Body(self.endpoint.timeout), list[Any]()
        try:
            with self.endpoint.send(self.endpoint.request(path, body)) as response:
                self.http_status = response.status_code
                self.request_id = response.headers.get("x-request-id")
                for data in response.iter_bytes():
                    events += reader.feed(data)
                    if reader.lingering:
                        break
            return [*events, *reader.close()] or [parse(reader.rest)], response
        except (httpx2.RequestError, TimeoutError) as error:
            raise lost_connection(error, self.endpoint) from None
