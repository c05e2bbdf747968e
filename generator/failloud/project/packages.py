"""The other projects whose models this one can `ref`."""

import posixpath
from collections.abc import Iterator

from failloud.disk.files import Folder
from failloud.document import Node, parse
from failloud.project.layout import PROJECT_FILE, read_config

_LISTS = ("packages.yml", "dependencies.yml", "package-lock.yml")


def other_projects(folder: Folder, config: Node) -> dict[str, Folder | None]:
    """Each one's files, by its name. None where they are not on this disk."""
    listed = list(_listed(folder))
    found: dict[str, Folder | None] = dict.fromkeys(filter(None, map(_name, listed)))
    installed = folder.root / (config.get_text("packages-install-path") or "dbt_packages")
    local = (folder.root / path for node in listed if (path := node.get_text("local")))
    for other in map(Folder, (*sorted(installed.glob("*")), *local)):
        if other.exists(PROJECT_FILE) and (name := read_config(other).get_text("name")):
            found[name] = other
    return found


def _listed(folder: Folder) -> Iterator[Node]:
    for root in (_read(folder, path) for path in _LISTS if folder.exists(path)):
        yield from (*root.get_items("packages"), *root.get_items("projects"))


def _name(listed: Node) -> str | None:
    """Until `dbt deps` has run, a package is taken to be named like its address."""
    address = next(filter(None, map(listed.get_text, ("package", "git", "private"))), "")
    return listed.get_text("name") or posixpath.basename(address).removesuffix(".git")


def _read(folder: Folder, path: str) -> Node:
    return parse(folder.read(path), path, like_dbt=True)
