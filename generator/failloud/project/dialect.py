"""Which SQL a project is written in."""

from dataclasses import dataclass

from failloud.core.errors import InputError
from failloud.document import parse
from failloud.project.project import Project
from failloud.project.settings import DIALECTS

_ASSUMED = "snowflake"
_ADAPTERS = {name: name for name in DIALECTS} | {"glue": "spark", "alloydb": "postgres"}


@dataclass(frozen=True)
class Dialect:
    name: str
    is_assumed: bool = False

    def __str__(self) -> str:
        assumed = " (assumed: set `dialect` in failloud.yml, or pass --dialect)"
        return f"{self.name} SQL{assumed * self.is_assumed}"


def choose_dialect(project: Project, given: str | None = None) -> Dialect:
    name = given or project.settings.dialect or _of_profile(project)
    return Dialect(name) if name else Dialect(_ASSUMED, is_assumed=True)


def _of_profile(project: Project) -> str | None:
    """Only a profile in the project counts, so that a laptop and CI agree."""
    try:
        root = parse(project.folder.read("profiles.yml"), "profiles.yml", like_dbt=True)
        profile = root.require(project.config.get_text("profile") or "")
        types = {
            name: output.get_text("type") for name, output in profile.get_entries("outputs").items()
        }
        chosen = types.get(profile.get_text("target") or "") or next(iter(types.values()), None)
    except InputError:
        return None
    return _ADAPTERS.get(chosen or "")
