"""The backends. The rules live here, so no tool or subagent can go around them."""

import mimetypes
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from deepagents.backends import BackendProtocol, FilesystemBackend, StateBackend
from deepagents.backends.protocol import (
    DeleteResult,
    EditResult,
    FileDownloadResponse,
    FileInfo,
    GlobResult,
    GrepMatch,
    GrepResult,
    LsResult,
    ReadResult,
    WriteResult,
)
from deepagents.backends.utils import (
    compile_grep_include_glob,
    create_file_data,
    slice_read_response,
)

from p05_workspace.user import current_key

SECRET = re.compile(
    r"\..*|.*\.(env|pem|key|p12|pfx|jks|kdbx|tfstate|tfvars)(\W.*)?"
    r"|id_(rsa|dsa|ecdsa|ed25519).*|(.*[._-])?(secrets?|credentials?)(\..*)?",
    re.IGNORECASE | re.DOTALL,
)
# Drafts, and the long texts that the harness offloads.
IN_STATE = re.compile(r"/scratch/.+|/(large_tool_results|conversation_history)/[^./][^/]*")
MAX_BYTES = 10_000_000
MAX_LINE = 500
SEARCH_SECONDS = 5
NOT_TEXT = "the file is not UTF-8 text. For a picture, use look_at_picture"
READ_ONLY = "Error: permission denied: this folder is read-only."


class ReadOnlyFolder(BackendProtocol):
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    @property
    def root(self) -> Path:
        return self._root

    def locate(self, path: str) -> Path:
        """The real file. Both the name that was asked for and the place it leads to must pass."""
        root, asked = self.root, Path(path.lstrip("/"))
        real = Path(os.path.realpath(root / asked))
        base, below = real.parts[: len(root.parts)], real.parts[len(root.parts) :]
        if base != root.parts or any(map(SECRET.fullmatch, {*asked.parts, *below})):
            raise PermissionError("permission denied: hidden, secret or outside the folder")
        return real

    def read_bytes(self, path: str) -> bytes:
        if not (file := self.locate(path)).is_file():  # reading a pipe would never end
            raise FileNotFoundError("there is no such file")
        if file.stat().st_size > MAX_BYTES:
            raise OSError(f"the file is over the limit of {MAX_BYTES:,} bytes")
        return file.read_bytes()

    def read(self, file_path: str, offset: int = 0, limit: int = 2000) -> ReadResult:
        try:
            return slice_read_response(create_file_data(self._text(file_path)), offset, limit)
        except OSError as error:
            return ReadResult(error=_reason(error))

    def download_files(self, paths: list[str]) -> list[FileDownloadResponse]:
        def download(path: str) -> FileDownloadResponse:
            try:
                return FileDownloadResponse(path, content=self.read_bytes(path))
            except OSError as error:
                return FileDownloadResponse(path, error=_reason(error))

        return [download(path) for path in paths]

    def ls(self, path: str) -> LsResult:
        try:
            return LsResult(entries=list(self._children(path)))
        except NotADirectoryError:
            return LsResult(error="not_a_directory")  # the delete tool looks for this word
        except OSError as error:
            return LsResult(error=_reason(error))

    def glob(self, pattern: str, path: str | None = None) -> GlobResult:
        end = time.monotonic() + SEARCH_SECONDS
        matches = [FileInfo(path=file) for file in self._files(path or "/", pattern, end)]
        return GlobResult(matches=matches, truncated=time.monotonic() > end)

    def grep(
        self,
        pattern: str,
        path: str | None = None,
        glob: str | None = None,
        *,
        max_count: int | None = None,
    ) -> GrepResult:
        """Never opens a secret. Filtering afterwards would still tell whether a guess matched."""
        end, skipped = time.monotonic() + SEARCH_SECONDS, False
        matches: list[GrepMatch] = []
        for file in self._files(path or "/", glob or "*", end):
            try:
                lines = self._text(file).splitlines()
            except OSError:
                skipped |= (mimetypes.guess_type(file)[0] or "text").startswith("text")
                continue
            for number, line in enumerate(lines, 1):
                if pattern in line:
                    if len(matches) == max_count:
                        return GrepResult(matches=matches, truncated=True)
                    matches.append(GrepMatch(path=file, line=number, text=_around(pattern, line)))
        return GrepResult(matches=matches, truncated=skipped or time.monotonic() > end)

    def write(self, file_path: str, content: str) -> WriteResult:
        return WriteResult(error=READ_ONLY)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> EditResult:
        return EditResult(error=READ_ONLY)

    def _text(self, path: str) -> str:
        if b"\0" not in (data := self.read_bytes(path)):  # UTF-16 can pass for UTF-8
            with suppress(UnicodeDecodeError):
                return data.decode("utf-8-sig")
        raise OSError(NOT_TEXT)

    def _children(self, path: str) -> Iterator[FileInfo]:
        for child in sorted(self.locate(path).iterdir()):
            name = f"{path.rstrip('/')}/{child.name}"
            with suppress(PermissionError):
                is_dir = self.locate(name).is_dir()
                yield FileInfo(path=f"{name}/" if is_dir else name, is_dir=is_dir)

    def _files(self, path: str, pattern: str, end: float) -> Iterator[str]:
        """The permitted files at or under `path` that fit the pattern, until the time `end`."""
        start, fits = self.locate(path), compile_grep_include_glob(pattern)
        if start.is_file():
            yield path
        for folder, subfolders, names in os.walk(start):
            subfolders[:] = sorted(name for name in subfolders if not SECRET.fullmatch(name))
            below = Path(folder).relative_to(start).parts
            for name in sorted(names):
                if time.monotonic() > end:
                    return
                relative = "/".join((*below, name))
                file = f"{path.rstrip('/')}/{relative}"
                if fits(relative):
                    with suppress(PermissionError):
                        self.locate(file)
                        yield file


class OutputFolder(ReadOnlyFolder):
    """A writable folder for each user. The stock disk backend does the writing."""

    @property
    def root(self) -> Path:
        own = self._root / current_key()
        own.mkdir(parents=True, exist_ok=True)
        return own

    def write(self, file_path: str, content: str) -> WriteResult:
        return self._disk(file_path).write(file_path, content)

    def edit(
        self, file_path: str, old_string: str, new_string: str, replace_all: bool = False
    ) -> EditResult:
        return self._disk(file_path).edit(file_path, old_string, new_string, replace_all)

    def delete(self, file_path: str) -> DeleteResult:
        return self._disk(file_path).delete(file_path)

    def _disk(self, path: str) -> FilesystemBackend:
        self.locate(path)
        return FilesystemBackend(self.root)


class Scratch(StateBackend):
    """It gets every path that has no route. Stock would call each one saved, and then lose it."""

    def write(self, file_path: str, content: str) -> WriteResult:
        if not IN_STATE.fullmatch(file_path):
            return WriteResult(error="Error: permission denied: write under /output or /scratch.")
        return super().write(file_path, content)


def _around(pattern: str, line: str) -> str:
    """A long line is cut to the part with the match."""
    if len(line) <= MAX_LINE:
        return line
    start = max(0, line.find(pattern) - MAX_LINE // 2)
    return f"…{line[start : start + MAX_LINE]}…"


def _reason(error: OSError) -> str:
    return error.strerror or str(error)  # without the real path
