"""Reading and writing a user's files, by POSIX paths relative to one folder."""

import os
import posixpath
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from failloud.core.errors import InputError, Place

MAX_FILE_BYTES = 4 * 2**20


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def relative(self, file: Path) -> str:
        return Path(os.path.relpath(file.parent.resolve() / file.name, self.root)).as_posix()

    def at(self, root: Path) -> "Folder":
        """Another folder, as of the same commit."""
        return Folder(root)

    def place_of(self, other: "Folder", place: Place) -> Place:
        """A place in another folder, by its path from this one."""
        path = os.path.relpath(other.root / place.path, self.root)
        return Place(Path(path).as_posix(), place.line)

    def exists(self, path: str) -> bool:
        return (self.root / path).exists()

    def walk(self, path: str, *, follow_links: bool = False, hidden: bool = False) -> list[str]:
        """The files at or under `path`, in order, without hidden ones.

        With `hidden`, hidden folders are entered, as dbt enters them.
        """
        path = posixpath.normpath(path)
        top = self.root / path
        if top.is_file():
            return [path]
        found: list[str] = []
        seen: set[str] = set()
        for parent, folders, names in os.walk(top, followlinks=follow_links):
            if follow_links:
                if (real := os.path.realpath(parent)) in seen:
                    folders.clear()
                    continue
                seen.add(real)
            folders[:] = sorted(name for name in folders if hidden or not name.startswith("."))
            prefix = posixpath.normpath(path + parent.removeprefix(str(top)).replace(os.sep, "/"))
            prefix = "" if prefix == "." else prefix + "/"
            found += (prefix + name for name in names if not name.startswith((".", "#", "~")))
        return sorted(found)

    def read(self, path: str) -> str:
        """The file's text, with no byte-order mark and with `\\n` ending each line."""
        text = self.read_verbatim(path).removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def skim(self, path: str) -> str:
        """The text to search for names. What is wrong with the file is for `read` to say."""
        try:
            return self._bytes(path).decode(errors="replace")
        except InputError:
            return ""

    def read_verbatim(self, path: str) -> str:
        """The file's text as it must be written back."""
        content = self._bytes(path)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(
                f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB", Place(path)
            )
        try:
            return content.decode()
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(
                "the file is not UTF-8 text", Place(path, line), "save it with the UTF-8 encoding"
            ) from None

    def _bytes(self, path: str) -> bytes:
        # Thousands of small files: building a Path, a buffer or a context manager would show.
        name = os.path.join(self.root, path)  # noqa: PTH118
        try:
            with open(name, "rb", buffering=0) as file:  # noqa: PTH123
                size = os.fstat(file.fileno()).st_size
                is_within_limit = 0 < size <= MAX_FILE_BYTES
                return (
                    file.readall() if is_within_limit else file.read(min(size, MAX_FILE_BYTES) + 1)
                )
        except OSError as error:
            raise _os_error("read", path, error) from None

    def apply(self, changes: Mapping[str, str | None]) -> None:
        """Write each text, and delete each file that has None.

        Everything is staged before the first rename, so a full disk changes nothing.
        """
        targets = {path: self._inside(path) for path in changes}
        staged: dict[str, Path] = {}
        try:
            for path, text in changes.items():
                if text is not None:
                    target = targets[path]
                    with os_errors("write", path):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        draft = draft_beside(target)
                        with draft.open("xb") as file:
                            staged[path] = draft
                            file.write(text.encode())
                        if target.exists():
                            shutil.copymode(target, draft)
            for path, target in targets.items():
                with os_errors("write", path):
                    if path in staged:
                        staged[path].replace(target)
                    else:
                        (self.root / path).unlink()
        finally:
            for draft in staged.values():
                draft.unlink(missing_ok=True)

    def _inside(self, path: str) -> Path:
        target = (self.root / path).resolve()
        if not target.is_relative_to(self.root):
            raise InputError("refusing to write outside the project", Place(path))
        return target


def draft_beside(target: Path) -> Path:
    """A hidden name in the same folder, so that one rename puts the whole file in place."""
    return target.with_name(f".failloud-{os.urandom(8).hex()}")


def bare_stem(path: str) -> str:
    """The file's name without any suffix: `orders`, of `contracts/orders.odcs.yml`."""
    return posixpath.basename(path).partition(".")[0]


@contextmanager
def os_errors(verb: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _os_error(verb, path, error) from None


def _os_error(verb: str, path: str, error: OSError) -> InputError:
    return InputError(f"cannot {verb} the file: {error.strerror}", Place(path))
