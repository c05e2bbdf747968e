"""Each clause beside the rule that it became, or the reason that it has none."""

from collections.abc import Iterator, Sequence
from typing import Any

from failloud.contract import Contract
from failloud.core.words import count, series
from failloud.report import Report
from failloud.rules import Call, Clause, Unenforced


def explain_contracts(contracts: Sequence[Contract]) -> Report:
    body: list[str] = []
    rules: list[dict[str, Any]] = []
    unenforced: list[dict[str, Any]] = []
    enforced = promised = 0
    for contract in contracts:
        tests, others = contract.dbt_calls()
        body += (f"{contract.place.path}: {contract.dataset}", *_lines([*tests, *others]), "")
        rules += (_rule_data(call) | _clause_data(call.clause, contract) for call in tests)
        unenforced += (
            _unenforced_data(item) | _clause_data(item.clause, contract) for item in others
        )
        with_rules = {call.clause for call in tests}
        enforced += len(with_rules)
        promised += len(with_rules.union(item.clause for item in others if not item.is_remark))

    share = enforced / promised if promised else 0
    remark = f"{enforced:,} of {count(promised, 'clause')} enforced ({share:.0%})"
    if remarks := sum(item["remark"] for item in unenforced):
        remark += f", not counting {remarks:,} that promise nothing"
    summary = {"clauses": promised, "enforced": enforced, "share": round(share, 4)}
    return Report([], [remark + "."], summary, body, {"rules": rules, "unenforced": unenforced})


def _lines(items: list[Call | Unenforced]) -> Iterator[str]:
    previous = None
    for item in sorted(items, key=lambda item: item.clause.place):
        if item.clause != previous:
            yield f"{item.clause.place.line:>5}  {item.clause}"
        previous = item.clause
        if isinstance(item, Call):
            yield f"         -> {_call(item)}"
        else:
            hint = f'; if the list is complete, write "{item.rewording}"' if item.rewording else ""
            yield f"         {'no test' if item.is_remark else 'NOT ENFORCED'}: {item.reason}{hint}"


def _call(call: Call) -> str:
    rule = call.rule
    said = [
        _shown(value) if name in ("value", "values") else f"{name} {_shown(value)}"
        for name, value in call.arguments.items()
    ]
    enforcement = rule.enforcement
    if enforcement.where:
        said.append(f"where {enforcement.where}")
    if enforcement.tolerate:
        said.append(f"tolerating {enforcement.tolerate}")
    if enforcement.severity == "warn":
        said.append("warns")
    if enforcement.snooze:
        said.append(f"snoozed until {enforcement.snooze.until}")
    return f"{call.macro}({', '.join(rule.fields)})" + (f": {'; '.join(said)}" if said else "")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} ({_shown(item)})" if item else key for key, item in value.items())
    return series(value, "and", most=30) if isinstance(value, tuple | list) else str(value)


def _rule_data(call: Call) -> dict[str, Any]:
    rule = call.rule
    arguments = {"to_field" if key == "field" else key: v for key, v in call.arguments.items()}
    return arguments | {
        "kind": call.macro,
        "field": rule.fields[0] if len(rule.fields) == 1 else None,
        "fields": rule.fields,
        "severity": rule.enforcement.severity,
        "where": rule.enforcement.where,
        "tolerate": rule.enforcement.tolerate,
        **({"snoozed_until": str(snooze.until)} if (snooze := rule.enforcement.snooze) else {}),
    }


def _unenforced_data(item: Unenforced) -> dict[str, Any]:
    return {"field": item.field or None, "reason": item.reason, "remark": item.is_remark}


def _clause_data(clause: Clause, contract: Contract) -> dict[str, Any]:
    return {
        "dataset": contract.dataset,
        "path": clause.place.path,
        "line": clause.place.line,
        "key": clause.key,
        "text": clause.sentence,
    }
