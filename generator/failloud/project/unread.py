"""The parts of a project that may hold code or contracts, and that cannot be read."""

from collections.abc import Iterator

from failloud.core.errors import InputError, Place
from failloud.disk.git import absent_submodules
from failloud.project.layout import has_jinja
from failloud.project.project import Project, unknown_path
from failloud.project.suffixes import is_sql

_CODE_KINDS = ("model", "snapshot", "macro")


def unread_parts(project: Project) -> Iterator[InputError]:
    for kind in _CODE_KINDS:
        nodes = project.config.get_items(f"{kind}-paths")
        yield from (unknown_path(node) for node in nodes if has_jinja(node.text()))
        for path in sorted(set(project.all_files(kind)).difference(project.files(kind, ".sql"))):
            if is_sql(path):
                yield InputError(
                    "the file was not read: dbt takes this suffix only with a flag",
                    Place(path),
                    "set `allow_jinja_file_extensions: true` under `flags` in dbt_project.yml",
                )
    yield from unread_submodules(project)


def unread_submodules(project: Project) -> Iterator[InputError]:
    folder = project.folder
    paths = [path for kind in _CODE_KINDS for path in project.paths(kind)]
    tops = [(folder.root / path).resolve() for path in (*paths, *project.settings.contracts)]
    for module in absent_submodules(folder.root):
        if any(module.is_relative_to(top) or top.is_relative_to(module) for top in tops):
            path = folder.relative(module)
            cause = f"the submodule {path} is not checked out, so its files were not read"
            yield InputError(cause, Place(path), "run `git submodule update --init`")
