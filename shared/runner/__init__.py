"""The command line of every chapter: flags, transcript and report. It protects nothing."""

from shared.runner.chapter import Chapter, Run
from shared.runner.command import run_chapter
from shared.runner.evidence import Evidence

__all__ = ["Chapter", "Evidence", "Run", "run_chapter"]
