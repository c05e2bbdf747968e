from abc import abstractmethod
from dataclasses import dataclass

from failloud.rules.base import Rule


@dataclass(frozen=True)
class TableRule(Rule):
    """Only many rows can break it, so `validate` never can."""

    @property
    @abstractmethod
    def needs_warehouse(self) -> bool:
        """No delivered file can decide it, and the gate says so."""
