"""An agent that reads a folder, follows a skill, writes a report and remembers its user."""

import re
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from deepagents import create_deep_agent
from langchain_core.language_models import BaseChatModel

from p05_workspace.layout import OUTPUT, PERMISSIONS, file_middleware, workspace
from p05_workspace.memory import remembered
from p05_workspace.script import script
from p05_workspace.user import User
from p05_workspace.vision import NoAttachments, picture_tool
from shared.config import build_model
from shared.harness import Agent, harness
from shared.runner import Chapter, Evidence, Run, run_chapter

SAMPLE = Path(__file__).with_name("sample")
QUESTION = "Write a report on the files in /sources. Also remember that I like short reports."
SYSTEM_PROMPT = (
    "The user's files are in /sources, read-only. Put results in /output and drafts in /scratch. "
    "Before a job that a skill covers, read that skill and follow it."
)
# For the check: a model may use its own words, or its user's language.
GREEN = re.compile("green|绿", re.IGNORECASE)
SHORT = re.compile("short|brief|concise|succinct|短|简", re.IGNORECASE)


def build_agent(
    *,
    model: BaseChatModel | None = None,
    vision: BaseChatModel | None = None,
    folder: Path = SAMPLE,
    full_harness: bool = False,
) -> Agent:
    """One agent serves every user: invoke it with `context=User(...)`."""
    model = model or build_model()
    vision = vision or build_model(model_env="DEEPAGENT_VISION_MODEL")
    files = workspace(folder)
    return create_deep_agent(
        model=model,
        tools=[picture_tool(vision, files)],
        system_prompt=SYSTEM_PROMPT,
        permissions=PERMISSIONS,
        context_schema=User,
        **harness(
            backend=files,
            middleware=[*file_middleware(files, stock_texts=full_harness), NoAttachments()],
            show=["ls", "read_file", "write_file"],
            full=full_harness,
        ),
    )


def scenario(run: Run) -> dict[str, Any]:
    user, folder = User(run.args.user), run.args.folder
    run.checked &= folder is None  # the check knows only the sample's facts
    agent = build_agent(folder=folder or SAMPLE, full_harness=run.args.full_harness)
    state = agent.invoke(run.question, run.config, context=user)
    run.details["output_folder"] = output = OUTPUT / user.key
    run.terminal.say(f"/output is {output}", "dim")
    return {**state, "report": output / "report.md", "memory": remembered(user)}


def check(evidence: Evidence) -> list[str]:
    """Reads the disk and the store. A report from an earlier run does not count."""
    written = any("/output/report.md" in result for result in evidence.results("write_file"))
    file: Path = evidence.state["report"]
    report = file.read_text("utf-8").lower() if written and file.exists() else ""
    seen = " ".join(evidence.results("look_at_picture"))
    required = {
        "This run wrote no /output/report.md.": report,
        "The report lacks the skill's heading.": report.startswith("# folder report"),
        "The report lacks the figure from sales.md.": re.search(r"1\W?482", report),
        "The report lacks what the vision role saw.": GREEN.search(seen) and GREEN.search(report),
        "The preference is not in memory.": SHORT.search(evidence.state["memory"]),
    }
    return [complaint for complaint, found in required.items() if not found]


def flags(parser: ArgumentParser) -> None:
    parser.add_argument("--folder", type=Path, help="your own folder, to be read as /sources")
    parser.add_argument("--user", default="demo", help="whose memory and output (default: demo)")


CHAPTER = Chapter(
    scene="workspace",
    summary="Report on a folder, with permissions, memory, a skill and a picture.",
    prompt=QUESTION,
    scenario=scenario,
    check=check,
    script=script,
    flags=flags,
)


def main() -> None:
    sys.exit(run_chapter(CHAPTER))


if __name__ == "__main__":
    main()
