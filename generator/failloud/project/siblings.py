"""The other dbt projects of the same repository."""

from contextlib import suppress

from failloud.core.errors import InputError
from failloud.disk.files import Folder
from failloud.project.layout import PROJECT_FILE, read_config
from failloud.project.locate import projects_below


def sibling_folders(folder: Folder) -> dict[str, Folder]:
    """By each project's name. Of two with one name, the nearer is meant. Outside git, none."""
    top = next((above for above in folder.root.parents if (above / ".git").exists()), None)
    if (folder.root / ".git").exists():
        top = folder.root
    roots = projects_below(top, nested=True) if top else []
    found: dict[str, Folder] = {}
    for root in sorted(roots, key=lambda root: folder.relative(root).count("..")):
        if top and root != folder.root and (root / PROJECT_FILE).resolve().is_relative_to(top):
            with suppress(InputError):
                other = folder.at(root)
                found.setdefault(read_config(other).get_text("name") or "", other)
    return found
