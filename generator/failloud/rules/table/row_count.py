from collections.abc import Iterable
from dataclasses import dataclass
from typing import final

from failloud.rules.keys import Key
from failloud.rules.table.measured import Measured


@final
@dataclass(frozen=True)
class RowCount(Measured):
    kind = "row_count"
    needs_warehouse = True

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        return []
