"""The probe's checks side by side against one by one, with 200 ms replies."""

import io
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace

from benchmarks.common import Result
from p02_quickstart.probe.command import main
from p02_quickstart.probe.script import SCRIPT
from shared.offline import offline_endpoint


def seconds(*flags: str) -> float:
    with offline_endpoint([replace(SCRIPT[0], delay=0.2)]), redirect_stdout(io.StringIO()):
        started = time.perf_counter()
        main(["--model", "scripted-primary", *flags])
        return time.perf_counter() - started


def measure() -> Iterator[Result]:
    serial, default = seconds("--concurrency", "1"), seconds()
    figures = f"{serial:.2f} s one by one, {default:.2f} s by default"
    yield Result(
        "Probe of one model: time, one by one/default", figures, serial / default, at_least=3
    )
