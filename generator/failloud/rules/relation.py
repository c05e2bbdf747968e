"""A relation, as a contract names it and as dbt knows it."""

from dataclasses import dataclass, field
from typing import Literal

from failloud.core.errors import Place


@dataclass(frozen=True, slots=True)
class Target:
    """A relation as a contract names it. With no `section`, the name alone must settle it."""

    name: str
    section: Literal["source", "model"] | None
    place: Place = field(compare=False)

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, order=True, slots=True)
class Relation:
    """What a `ref()` or a `source()` stands for. `Project.ref` settles a model's version."""

    name: str
    source: str = ""
    version: str = ""
    package: str = ""
    """The project that the model belongs to, if that is another one."""
    is_latest: bool = field(default=False, compare=False)
    """It was named with no version, and is written so."""

    @property
    def pinned_version(self) -> str:
        return "" if self.is_latest else self.version

    @property
    def words(self) -> tuple[str, str]:
        suffix = f".v{self.version}" if self.pinned_version else ""
        return self.source or self.package, self.name + suffix

    def __str__(self) -> str:
        return ".".join(filter(None, self.words))
