"""Files that leave an app, and files that enter one. Their names come from strangers and agents."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from pomona.api import OutgoingFile, ToolError, quoted

MAX_NAME_BYTES = 200
MAX_OUTGOING_BYTES = 100 * 1024 * 1024
STAGED_SECONDS = 86_400  # an app may read an attached file well after the script has ended
MAX_LISTED_FILES = 20

_UNSAFE = re.compile("[\x00-\x1f\x7f:\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def safe_name(name: str) -> str:
    """One plain, visible path component."""
    leaf = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "attachment"
    stem, suffix = leaf.removesuffix(Path(leaf).suffix[:20]), Path(leaf).suffix[:20]
    return stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore") + suffix


def destination(root: Path, directory: str | None, name: str, *, overwrite: bool) -> Path:
    root = root.resolve()
    try:
        folder = (root / Path(directory or "").expanduser()).resolve()
    except (ValueError, RuntimeError, OSError):
        folder = root.parent / "unusable"
    if not folder.is_relative_to(root):
        raise ToolError(f"{quoted(directory or '')} is not inside {root}.", "Leave it out, or name a folder in there.")
    path = folder / safe_name(name)
    if os.path.lexists(path) and not overwrite:
        raise _exists(path)
    return path


def save(content: Path | bytes, path: Path, *, overwrite: bool) -> None:
    """Whole or not at all. A link at `path` is replaced, never followed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pomona-", dir=path.parent) as scratch:
            draft = _written(content, Path(scratch, "file"))
            if overwrite:
                draft.replace(path)
            else:
                os.link(draft, path)  # fails if the name was taken meanwhile
    except OSError as error:
        if isinstance(error, FileExistsError) and os.path.lexists(path):
            raise _exists(path) from error
        raise ToolError(f"Could not save {path}: {error.strerror}.", "Check the folder and the free space.") from error


def from_outbox(outbox: Path, name: str) -> Path:
    outbox.mkdir(mode=0o700, parents=True, exist_ok=True)
    root = outbox.resolve()
    with suppress(ValueError, RuntimeError, OSError):
        path = (root / Path(name).expanduser()).resolve()
        if path.is_relative_to(root) and path.is_file():
            return path
    present = sorted(each.name for each in root.iterdir() if not each.name.startswith("."))[:MAX_LISTED_FILES]
    raise ToolError(
        f"{quoted(name)} is neither a file in the outbox nor an attachment's ref.",
        f"Only the user may choose a file, by putting it in {root}. It holds: {', '.join(present) or 'nothing'}.",
    )


def stage(staging: Path, name: str, content: Path | bytes, origin: str) -> OutgoingFile:
    if isinstance(content, Path) and content.is_dir():
        raise ToolError(f"{quoted(name)} is a package: a folder that looks like a file.", "Attach it in the app.")
    size = len(content) if isinstance(content, bytes) else content.stat().st_size
    if size > MAX_OUTGOING_BYTES:
        raise ToolError(f"{quoted(name)} is larger than {MAX_OUTGOING_BYTES >> 20} MB.", "Attach it in the app.")
    staging.mkdir(mode=0o700, exist_ok=True)
    for old in staging.iterdir():
        with suppress(FileNotFoundError):
            if old.stat().st_mtime < time.time() - STAGED_SECONDS:
                shutil.rmtree(old)
    return OutgoingFile(_written(content, Path(tempfile.mkdtemp(dir=staging), safe_name(name))), size, origin)


def _written(content: Path | bytes, path: Path) -> Path:
    if isinstance(content, bytes):
        path.write_bytes(content)
    else:
        shutil.copyfile(content, path)
    return path


def _exists(path: Path) -> ToolError:
    return ToolError(f"{path} exists already.", "Pass another `directory`, or overwrite=true if the user wants that.")
