"""The last step of every format's reader."""

from collections.abc import Iterable, Mapping
from typing import Any

from failloud.contract.consistency import reconciled
from failloud.contract.model import Contract
from failloud.rules import Field, Rule, Unenforced


def assemble(
    fields: Mapping[str, Field], clauses: Iterable[Rule | Unenforced], **facts: Any
) -> Contract:
    """A contract from what was read, in order. `facts` are its other attributes."""
    read = list(clauses)
    timestamps = [field.name for field in fields.values() if field.family == "timestamp"]
    if not facts.get("time") and len(timestamps) == 1:
        facts["time"] = timestamps[0]
    rules, set_aside = reconciled((clause for clause in read if isinstance(clause, Rule)), fields)
    return Contract(
        fields=fields,
        rules=rules,
        unenforced=(*(clause for clause in read if isinstance(clause, Unenforced)), *set_aside),
        **facts,
    )
