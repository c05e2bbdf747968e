"""What a branch changed, and the files as they were before it. The work tree is only read."""

import os
import posixpath
from functools import cached_property
from pathlib import Path

from failloud.core.errors import InputError
from failloud.disk.files import MAX_FILE_BYTES, Folder
from failloud.disk.git import git

_FETCH = "fetch it, as with `git fetch origin main`; in GitHub Actions set `fetch-depth: 0`"
_DEEPEN = "run `git fetch --unshallow`; set `fetch-depth: 0` on GitHub, or `GIT_DEPTH: 0` on GitLab"


class Branch:
    """The work tree, uncommitted changes included, against its merge base with `ref`."""

    def __init__(self, folder: Folder, ref: str) -> None:
        self.ref = ref
        self.after = folder
        self._top = Path(_ask(folder.root, "rev-parse", "--show-toplevel")).resolve()
        self.base = _merge_base(self._top, ref)
        self._blobs: dict[str, str | None] = {}
        self._moves: dict[str, str] = {}
        fields = iter(self._list("diff", "--raw", "--no-abbrev", "--find-renames", self.base, "--"))
        for header in fields:
            mode, _, blob, _, status = header.split()
            file = self._file(next(fields))
            self._blobs[file] = blob if mode.startswith(":100") else None
            if status.startswith("R"):
                self._moves[file] = self._file(next(fields))
                self._blobs[self._moves[file]] = None
        deleted = (file for file in self._blobs.keys() - self._moves if not Path(file).exists())
        self._deleted = {Path(file).name: file for file in sorted(deleted)}
        for path in self._list("ls-files", "--others", "--exclude-standard"):
            self._add_untracked(self._file(path))

    @cached_property
    def before(self) -> Folder:
        """The folder at the base, where it may have had another name."""
        project_file = str(self.after.root / "dbt_project.yml")
        was = next((old for old, new in self._moves.items() if new == project_file), project_file)
        return _Earlier(Path(was).parent, self._top, self._blobs)

    @cached_property
    def changed(self) -> set[str]:
        """The paths that were added, edited or deleted, from the folder."""
        return {self.after.relative(Path(file)) for file in self._blobs}

    def has_changed(self, path: str) -> bool:
        return os.path.realpath(self.after.root / path) in self._blobs

    def new_path(self, old_path: str) -> str:
        moved = self._moves.get(os.path.realpath(self.before.root / old_path))
        return self.after.relative(Path(moved)) if moved else old_path

    def _add_untracked(self, file: str) -> None:
        self._blobs.setdefault(file, None)
        # Git sees a move only once it is staged.
        if deleted := self._deleted.pop(Path(file).name, None):
            self._moves[deleted] = file

    def _list(self, command: str, *arguments: str) -> list[str]:
        return os.fsdecode(git(self._top, command, "-z", *arguments)).split("\0")[:-1]

    def _file(self, path: str) -> str:
        return str(self._top / path)


def _ask(folder: Path, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments)).strip()


def _merge_base(top: Path, ref: str) -> str:
    try:
        commit = _ask(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except InputError:
        raise InputError(f"git knows no ref `{ref}`", help=_FETCH) from None
    try:
        return _ask(top, "merge-base", commit, "HEAD")
    except InputError:
        if _ask(top, "rev-parse", "--is-shallow-repository") == "true":
            cause = f"this shallow clone lacks the commit where the branch left `{ref}`"
            raise InputError(cause, help=_DEEPEN) from None
        help = "pass the branch that this one will be merged into"
        raise InputError(f"the branch shares no history with `{ref}`", help=help) from None


class _Earlier(Folder):
    """Reads a changed file from git, and any other from the work tree."""

    def __init__(self, root: Path, top: Path, blobs: dict[str, str | None]) -> None:
        super().__init__(root)
        self._top = top
        self._blobs = blobs

    def exists(self, path: str) -> bool:
        file = self._real(path)
        if file in self._blobs:
            return bool(self._blobs[file])
        return super().exists(path) or bool(self.walk(path))

    def walk(self, path: str, *, follow_links: bool = False) -> list[str]:
        top = self._real(path)
        changed = {
            posixpath.normpath(path + file.removeprefix(top).replace(os.sep, "/")): blob
            for file, blob in self._blobs.items()
            if (file + os.sep).startswith(top + os.sep) and f"{os.sep}." not in file[len(top) :]
        }
        paths = changed.keys() | super().walk(path, follow_links=follow_links)
        return sorted(each for each in paths if changed.get(each, True))

    def _bytes(self, path: str) -> bytes:
        if blob := self._blobs.get(self._real(path)):
            return git(self._top, "cat-file", "blob", blob)[: MAX_FILE_BYTES + 1]
        return super()._bytes(path)

    def _real(self, path: str) -> str:
        return os.path.realpath(self.root / path)
