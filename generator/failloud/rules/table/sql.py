import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self, final

from failloud.rules.base import Unenforced
from failloud.rules.keys import Key
from failloud.rules.table.measured import Measured


@final
@dataclass(frozen=True)
class Sql(Measured):
    kind = "sql"
    is_repeatable = True
    needs_warehouse = True

    query: str
    table: str | None = None
    """A bare name by which the query calls its relation."""

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return []

    def renamed(self, columns: Mapping[str, str]) -> Self | Unenforced:
        words = re.findall(r"\w+", self.query.lower())
        if any(old.lower() in words for old, new in columns.items() if old.lower() != new.lower()):
            return Unenforced(self.clause, "its SQL names a column that `bind` renames")
        return super().renamed(columns)
