"""What a draft takes from a column's description."""

import re
from collections.abc import Mapping

from failloud.contract.prose import read_prose
from failloud.core.errors import InputError
from failloud.document import Node
from failloud.init.trial import trial
from failloud.rules import Clause, Field, FieldPath, Rule, RuleSet
from failloud.rules.row.base import RowRule
from failloud.rules.row.bounds import Bound
from failloud.rules.row.one_of import OneOf
from failloud.rules.table.base import TableRule

_LONGEST_REMARK = 200


class Contradiction(Exception):
    """The description and the column's tests cannot both hold."""


def rules_in(description: str, name: str) -> RuleSet:
    node = Node(description, "draft.yml", 1, name)
    try:
        clauses = list(read_prose(node, Field(FieldPath(name), Clause.of(node))))
    except InputError:
        clauses = []
    return RuleSet(rules=tuple(rule for rule in clauses if isinstance(rule, Rule)))


def implied_type(said: RuleSet) -> str | None:
    """Codes such as 1 and 2 imply none: they match as text, whatever the column's type."""
    values = {text.lower() for rule in said.of(OneOf) for text in rule.texts}
    if values and values <= {"true", "false"}:
        return "boolean"
    return "number" if said.of(Bound) else None


def semantics(description: str, name: str, field: Mapping[str, object]) -> dict[str, str] | None:
    """The least of the description that gives the rules which the field's keys lack."""

    def entry(text: str) -> dict[str, str]:
        return {"description": text, "severity": "warn"}

    def added_by(text: str) -> list[Rule] | None:
        contract = trial({"fields": {name: field}, "semantics": {name: entry(text)}})
        if not contract or any(each.clause.is_implied for each in contract.unenforced):
            return None
        return [rule for rule in contract.rules if rule.clause.sentence]

    rules = added_by(description)
    if rules is None:
        raise Contradiction
    said = RuleSet(rules=tuple(rules))
    if not said.of(RowRule) and not said.of(TableRule):
        return None  # a unit or a time zone alone is no reason for a draft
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
    return [(type(rule), rule.terms, rule.enforcement) for rule in rules]
