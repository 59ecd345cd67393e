"""One tree of paths over three kinds of storage, and what the model is told about it."""

from pathlib import Path

from deepagents import FilesystemMiddleware, FilesystemPermission
from deepagents.backends import BackendProtocol, CompositeBackend, StoreBackend
from deepagents.middleware import SkillsMiddleware

from p04_planning.threads import FOLDER
from p05_workspace.folders import OutputFolder, ReadOnlyFolder, Scratch
from p05_workspace.memory import MEMORY_FILE, MEMORY_PROMPT, FreshMemory, MemoryStore, namespace
from p05_workspace.user import current_key
from shared.errors import ConfigError
from shared.harness.request_editor import Middleware

SKILLS = Path(__file__).with_name("skills")
OUTPUT = FOLDER / "output"
# The first rule that fits wins. `**` skips names with a leading dot: the backends judge those.
PERMISSIONS = [
    FilesystemPermission(["write"], ["/output/**", "/scratch/**", MEMORY_FILE], "allow"),
    FilesystemPermission(["write"], ["/**"], "deny"),
]
SKILLS_PROMPT = "{skills_locations}{skills_load_warnings}\n{skills_list}"
# The stock description of read_file is long, and promises pictures.
DESCRIPTIONS = {
    "ls": "List a folder.",
    "read_file": "Read a text file. The @@ line above its content is not part of it.",
    "write_file": "Create a file, or replace all of it.",
}


def workspace(folder: Path) -> CompositeBackend:
    if not folder.is_dir():
        raise ConfigError(f"{folder} is not a folder. Give the path of one that exists.")
    if folder.resolve().is_relative_to(FOLDER.resolve()):
        raise ConfigError(f"The agent writes under {FOLDER}/. Copy {folder} out of it first.")
    return CompositeBackend(
        default=Scratch(),
        routes={
            "/sources/": ReadOnlyFolder(folder),
            "/skills/": ReadOnlyFolder(SKILLS),
            "/output/": OutputFolder(OUTPUT),
            "/memories/": StoreBackend(
                store=MemoryStore(), namespace=lambda _: namespace(current_key())
            ),
        },
    )


def file_middleware(files: BackendProtocol, *, stock_texts: bool) -> list[Middleware]:
    """What `memory=` and `skills=` would add, but with short texts, and for subagents too."""
    if stock_texts:
        return [
            FreshMemory(backend=files, sources=[MEMORY_FILE]),
            SkillsMiddleware(backend=files, sources=["/skills/"]),
        ]
    return [
        FilesystemMiddleware(
            backend=files,
            custom_tool_descriptions=DESCRIPTIONS,
            tool_token_limit_before_evict=None,  # the harness offloads, by the window
            human_message_token_limit_before_evict=None,
        ),
        FreshMemory(backend=files, sources=[MEMORY_FILE], system_prompt=MEMORY_PROMPT),
        SkillsMiddleware(backend=files, sources=[("/skills/", "Our")], system_prompt=SKILLS_PROMPT),
    ]
