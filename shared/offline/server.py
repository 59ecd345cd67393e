"""Serve a script over real HTTP on loopback."""

import json
import os
import socket
import socketserver
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from typing import Any
from unittest.mock import patch

from shared.config import MODEL_VARIABLES, ROLE_NAMES
from shared.environment import ENV_FILE
from shared.offline.script import Raw, Reply, Request, ScriptError, Step
from shared.offline.wire import to_wire
from shared.tokens import count_request

# Each role has its own name, so that a script and a bill can tell them apart.
MODELS = {role: f"scripted-{name}" for role, name in ROLE_NAMES.items()}


class ScriptedServer(socketserver.ThreadingTCPServer):
    """Use it in a `with` block, whose end raises `ScriptError` unless the script was followed.

    `window` refuses longer requests, as a real server does. `offered_only` holds the script to
    the tools that each request offers, which is all that a real model would know of.
    """

    daemon_threads = True
    request_queue_size = 4096

    def __init__(
        self, script: Sequence[Step], *, window: int | None = None, offered_only: bool = False
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"
        self.window = window
        self.requests: list[Request] = []
        self.refused: list[Request] = []
        self._script, self._offered_only = list(script), offered_only
        self._uses_left = [step.times for step in script]
        self._problems: list[str] = []
        self._lock = threading.Lock()
        self._open = True
        self._acceptor = threading.Thread(target=self._accept, daemon=True)

    def __enter__(self) -> "ScriptedServer":
        self._acceptor.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._open = False
        with socket.create_connection(self.socket.getsockname()):  # wakes it, so it need not poll
            self._acceptor.join()
        self.server_close()
        unused = [
            f"step {n} was not used up" for n, left in enumerate(self._uses_left, 1) if left > 0
        ]
        # A run that failed leaves steps unused, and its own error says more.
        if problems := self._problems or (unused if error is None else []):
            raise ScriptError(f"The script was not followed: {'; '.join(problems[:3])}.")

    def answer(self, request: Request) -> Raw:
        self.requests.append(request)
        if self.window and (size := count_request(request.body)) > self.window:
            self.refused.append(request)
            return _error(f"The maximum context length is {self.window} tokens, not {size}.")
        try:
            step = self._take_step(request)
            answer = step.reply(request) if callable(step.reply) else step.reply
            answer = Reply(answer) if isinstance(answer, str) else answer
            called = {name for name, _ in answer.calls} if isinstance(answer, Reply) else set()
            if self._offered_only and (missing := called - set(request.tools)):
                raise ScriptError(f"{', '.join(missing)} was not offered")
        except Exception as error:
            self._problems.append(str(error) if isinstance(error, ScriptError) else repr(error))
            return _error("The script has no reply for this.")
        time.sleep(step.delay)
        return answer if isinstance(answer, Raw) else to_wire(answer, request)

    def _accept(self) -> None:
        while self._open:
            self.handle_request()

    def _take_step(self, request: Request) -> Step:
        with self._lock:
            for number, step in enumerate(self._script):
                if self._uses_left[number] and step.fits(request):
                    self._uses_left[number] -= 1
                    return step
        raise ScriptError(f"a surplus request, ending with {str(request.messages[-1])[:300]}")


@contextmanager
def offline_endpoint(
    script: Sequence[Step],
    *,
    window: int | None = None,
    offered_only: bool = False,
    **settings: str,
) -> Iterator[ScriptedServer]:
    """Serve a script and point `build_model` at it, in child processes too.

    Your own model settings and `.env` are set aside; `settings` are variables to use instead.
    """
    with ScriptedServer(script, window=window, offered_only=offered_only) as server:
        ours = {
            ENV_FILE: os.devnull,
            "DEEPAGENT_BASE_URL": server.url,
            "DEEPAGENT_API_KEY": "no-key",
        }
        with patch.dict(os.environ, dict.fromkeys(MODEL_VARIABLES, "") | MODELS | ours | settings):
            yield server


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client may hang up first
            super().handle()

    def do_GET(self) -> None:
        window = self.server.window or 32_000
        listed = [{"id": name, "max_model_len": window} for name in MODELS.values()]
        self._send(Raw({"data": listed}) if self.path == "/v1/models" else _error("Not Found", 404))

    def do_POST(self) -> None:
        size = int(self.headers["Content-Length"])
        if len(data := self.rfile.read(size)) < size:
            raise ConnectionError
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(json.loads(data), headers, self.path, size)
        known = self.path.partition("?")[0] == "/v1/chat/completions"
        self._send(self.server.answer(request) if known else _error("Not Found", 404))

    def _send(self, raw: Raw) -> None:
        body = json.dumps(raw.body) if isinstance(raw.body, dict | list) else raw.body
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", **raw.headers}.items():
            self.send_header(name, value)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for piece in filter(None, [body.encode()] if isinstance(body, str) else body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: `ScriptedServer.requests` is the record."""


def _error(message: str, status: int = 400) -> Raw:
    return Raw({"error": {"message": message, "type": "invalid_request_error"}}, status)
