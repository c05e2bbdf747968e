"""Asking git."""

import subprocess
from pathlib import Path

from failloud.core.errors import InputError


def git(root: Path, *arguments: str) -> bytes:
    command = ["git", "--literal-pathspecs", *arguments]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, check=False)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"git {arguments[0]} failed: {reason}")
    return done.stdout


def tracked_files(root: Path) -> set[str]:
    return set(git(root, "ls-files", "-z").decode(errors="replace").split("\0"))
