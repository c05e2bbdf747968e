"""What a draft takes from a column's description."""

import re
from collections.abc import Mapping

from failloud.contract import Clause, Field, Rule
from failloud.contract.prose import read_prose
from failloud.core.errors import InputError
from failloud.document import Node
from failloud.document.node import NUMBER
from failloud.init.trial import trial

# These describe a column and check no row, so by themselves they are no reason for a draft.
_STATEMENTS = ("unit", "timezone", "default", "policy")
_LONGEST_REMARK = 200


class Contradiction(Exception):
    """The description and the column's tests cannot both hold."""


def rules_in(description: str, name: str) -> list[Rule]:
    node = Node(description, "draft.yml", 1, name)
    try:
        clauses = list(read_prose(node, Field(name, Clause.of(node))))
    except InputError:
        return []
    return [rule for rule in clauses if isinstance(rule, Rule) and rule.kind not in _STATEMENTS]


def implied_type(rules: list[Rule]) -> str | None:
    """Codes such as 1 and 2 imply none: they match as text, whatever the column's type."""
    values = [str(value).lower() for rule in rules for value in rule.values]
    if values and set(values) <= {"true", "false"}:
        return "boolean"
    bounds = [str(rule.arguments["value"]) for rule in rules if rule.kind in ("min", "max")]
    return "number" if bounds and all(map(NUMBER.fullmatch, bounds)) else None


def semantics(description: str, name: str, field: Mapping[str, object]) -> dict[str, str] | None:
    """The least of the description that gives the rules which the field's keys lack."""

    def entry(text: str) -> dict[str, str]:
        return {"description": text, "severity": "warn"}

    def added_by(text: str) -> list[Rule] | None:
        contract = trial({"fields": {name: field}, "semantics": {name: entry(text)}})
        return [rule for rule in contract.rules if rule.clause.sentence] if contract else None

    rules = added_by(description)
    if rules is None:
        raise Contradiction
    if all(rule.kind in _STATEMENTS for rule in rules):
        return None
    sentences = "\n".join(dict.fromkeys(_as_written(r.clause.sentence, description) for r in rules))
    is_enough = _meaning(added_by(sentences) or []) == _meaning(rules)
    return entry(sentences if is_enough else description)


def is_remark(description: str, name: str) -> bool:
    """It is short, and as a field's `description` it would bring no rule and no warning."""
    if not 0 < len(description) <= _LONGEST_REMARK:
        return False
    contract = trial({"fields": {name: {"description": description}}})
    return bool(contract and not contract.rules and all(u.is_remark for u in contract.unenforced))


def _as_written(sentence: str, description: str) -> str:
    """A clause has its white space collapsed, which would run bullets together."""
    found = re.search(r"\s+".join(map(re.escape, sentence.split())), description)
    return found[0] if found else sentence


def _meaning(rules: list[Rule]) -> list[object]:
    return [(rule.kind, rule.arguments, rule.enforcement) for rule in rules]
