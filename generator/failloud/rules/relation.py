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
    """What `ref(name)` or `source(source, name)` stands for."""

    name: str
    source: str = ""

    def __str__(self) -> str:
        return f"{self.source}.{self.name}" if self.source else self.name
