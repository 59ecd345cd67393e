"""A real endpoint on loopback: llama.cpp serving a 135M-parameter model."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import httpx2

from shared.config import MODEL_VARIABLES

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deep-agents-course"
KEY = "tiny-model-key"


@contextmanager
def llama_endpoint(
    *, examples: bool = True, window: int = 8192, prompt_cache: bool = True, max_reply: int = 128
) -> Iterator[str]:
    """Start the server, point `build_model` at it, and yield its URL."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    template = (HERE / "chat.jinja").read_text().replace("WITH_EXAMPLES", str(examples).lower())
    command = [
        *(_server(), "--model", _weights(), "--alias", "smol", "--api-key", KEY, "--offline"),
        *("--host", "127.0.0.1", "--port", port, "--parallel", 1, "--ctx-size", window),
        *("--predict", max_reply, "--jinja", "--chat-template", template),
        *([] if prompt_cache else ["--no-cache-prompt"]),
    ]
    url = f"http://127.0.0.1:{port}/v1"
    settings = dict.fromkeys(MODEL_VARIABLES, "") | {
        "DEEPAGENT_ENV_FILE": os.devnull,
        "DEEPAGENT_BASE_URL": url,
        "DEEPAGENT_API_KEY": KEY,
        "DEEPAGENT_MODEL": "smol",
        "DEEPAGENT_PROVIDER_PROFILE": "llama-cpp",
        "DEEPAGENT_MAX_INPUT_TOKENS": str(window),
    }
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log) as server,
    ):
        try:
            if not _becomes_ready(url, server):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read()[-2000:].decode()}")
            with patch.dict(os.environ, settings):
                yield url
        finally:
            server.kill()


def _becomes_ready(url: str, server: subprocess.Popen[bytes]) -> bool:
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/health", trust_env=False).is_success:
                return True
        time.sleep(0.1)
    return False


def _server() -> str:
    folder = CACHE / "llama.cpp"
    if found := shutil.which("llama-server") or shutil.which("llama-server", path=folder / "bin"):
        return found
    if not shutil.which("micromamba"):
        raise RuntimeError("Install llama.cpp, or micromamba to have it fetched from conda-forge.")
    _run("micromamba", "create", "-qy", "-p", folder, "-c", "conda-forge", "llama.cpp=*=cpu*")
    return str(folder / "bin" / "llama-server")


def _weights() -> Path:
    weights = CACHE / "smol.gguf"
    if not weights.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as work:
            python, unfinished = Path(work, "bin", "python"), Path(work, weights.name)
            _run(sys.executable, "-m", "venv", work)
            _run(python, "-m", "pip", "install", "-q", "-r", HERE / "requirements.txt")
            _run(python, HERE / "convert.py", unfinished)
            unfinished.replace(weights)
    return weights


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)
