"""One class for each kind of rule, with all that is particular to it. Start at `base.py`."""

from failloud.rules.base import Call, Rule, RuleSet, Unenforced
from failloud.rules.clause import Clause, Enforcement
from failloud.rules.field import Field, FieldPath, Value

__all__ = [
    "Call",
    "Clause",
    "Enforcement",
    "Field",
    "FieldPath",
    "Rule",
    "RuleSet",
    "Unenforced",
    "Value",
]
