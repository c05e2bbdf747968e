"""Asking git."""

import os
import re
import subprocess
from pathlib import Path

from failloud.core.errors import InputError
from failloud.disk.files import Folder


def git(root: Path, *arguments: str, in_submodule: bool = False) -> bytes:
    # A hook's variables point at the outer repository.
    dropped = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE") if in_submodule else ()
    env = {name: value for name, value in os.environ.items() if name not in dropped}
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=root, env=env, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def absent_submodules(start: Path) -> list[Path]:
    """The empty folders that stand for submodules of the repository around `start`."""
    top = next((folder for folder in (start, *start.parents) if (folder / ".git").exists()), start)
    listing = Folder(top).skim(".gitmodules")
    folders = (top / path for path in re.findall(r'(?m)^[ \t]*path *= *"?([^"\r\n\0]+)', listing))
    return [folder for folder in folders if not any(folder.glob("*"))]


def tracked_files(root: Path) -> set[str]:
    return set(git(root, "ls-files", "-z").decode(errors="replace").split("\0"))


def untracked_among(root: Path, paths: list[str]) -> list[str]:
    """Those that this repository could track. A submodule's files, or those outside, it cannot."""
    top = Path(os.fsdecode(git(root, "rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()
    inside = [path for path in paths if path and (root / path).resolve().is_relative_to(top)]
    listed = git(root, "ls-files", "-z", "--others", "--", *inside) if inside else b""
    return sorted(set(listed.decode(errors="replace").split("\0")).intersection(inside))
