"""One difference between two versions of a contract, before any verdict on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from failloud.core.errors import Place

Kind = Literal["additive", "breaking", "meaning", "wording"]
Direction = Literal["backward", "forward"]


@dataclass(frozen=True)
class Change:
    rule: str
    kind: Kind
    place: Place
    message: str
    column: str = ""
    """The top-level field that it concerns, by its old name. Empty for the whole relation."""
    breaks: tuple[Direction, ...] = ()
    """`backward`: the new contract refuses old data. `forward`: the old one refuses new data."""
    is_permitted: bool = False
    """A compatibility mode that the user named allows it, and old readers fail loudly on it."""
    help: str = ""
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_harmful(self) -> bool:
        return self.kind in ("breaking", "meaning")
