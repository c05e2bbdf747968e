"""Asks dbt to replay the contracts, and reports what came back."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from failloud.backtest.findings import Line, Replay, replay_findings, replay_summary
from failloud.core.errors import InputError
from failloud.core.words import count
from failloud.generate.calls import as_text, keywords, members
from failloud.project import Binding
from failloud.report import Report
from failloud.report.chart import Chart, Charted, read_charts
from failloud.rules import Call
from failloud.rules.statements.calendar import calendar_of
from failloud.warehouse import Answer, Dbt, DbtError

_UNDATED = "the contract has no `time`"


def backtest_contracts(
    bindings: Sequence[Binding], dbt: Dbt, days: int, is_charted: bool = False
) -> Report:
    dated = [binding for binding in bindings if binding.contract.time and binding.calls]
    answer = _ask(dated, dbt, days, is_charted) if dated else Answer([], {"test": []})
    replays = [
        *_replays(dated, answer),
        *(
            Replay(binding, call, unreplayed=_UNDATED)
            for binding in bindings
            if not binding.contract.time
            for call in binding.calls
        ),
    ]
    last = max((test["last_day"] for test in answer.told["test"]), default=None)
    heading = f"The {count(days, 'day')} up to {last}:" if last else "Nothing could be replayed:"
    summary = {"days": days, "last_day": last, "contracts": len(bindings)}
    remarks = [heading, *replay_summary(replays)]
    charts = list(_charts(dated, answer))
    return Report(list(replay_findings(replays)), remarks, summary, charts=charts)


def _ask(bindings: Sequence[Binding], dbt: Dbt, days: int, is_charted: bool) -> Answer:
    tests = [requested_test(binding) for binding in bindings]
    request = {"days": days, "tests": tests, "charts": is_charted}
    try:
        return dbt.ask("_backtest", request, steps=len(bindings))
    except DbtError as error:
        if not error.told["test"]:
            raise
        contract = bindings[error.told["test"][-1]["place"]].contract
        help = f"the relation must exist, with these columns, and `{contract.time}` must be a time"
        raise InputError(error.cause, contract.place, help) from None


def requested_test(binding: Binding) -> dict[str, Any]:
    zone = calendar_of(binding.contract).get("timezone", "UTC")
    return {
        "relation": binding.relation,
        "calendar": {"time": binding.contract.time, "timezone": zone, "lag": 0},
        "rules": [requested_call(call, binding) for call in binding.calls],
    } | members(binding.contract, binding.calls)


def requested_call(call: Call, binding: Binding) -> dict[str, Any]:
    rule = call.rule
    arguments = {**call.arguments, **keywords(rule, binding.contract)}
    if len(rule.fields) > 1:
        arguments["column_names"] = rule.fields
    elif rule.fields:
        arguments["column_name"] = rule.fields[0]
    return {"macro": call.macro, "arguments": _as_generated(arguments)}


def _as_generated(value: Any) -> Any:
    """With each decimal as a generated test would pass it: a number, unless that would round it."""
    if isinstance(value, dict):
        return {key: _as_generated(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_as_generated, value))
    return as_text(value) or float(value) if isinstance(value, Decimal) else value


def _replays(bindings: Sequence[Binding], answer: Answer) -> Iterator[Replay]:
    lines: dict[tuple[int, int], list[Line]] = {}
    for place, position, day, grade, value, rows in answer.rows:
        line = Line(day, int(grade or 0), value, int(Decimal(rows or 0)))
        lines.setdefault((int(place or 0), int(position or 0)), []).append(line)
    for test in answer.told["test"]:
        binding = bindings[test["place"]]
        for number, (call, told) in enumerate(zip(binding.calls, test["rules"], strict=True), 1):
            undatable = "" if told["is_dated"] else "it is about the relation as a whole"
            found = lines.get((test["place"], number), [])
            unreplayed = told["skipped"] or undatable
            yield Replay(binding, call, told["must"], told["in_words"], found, unreplayed)


def _charts(bindings: Sequence[Binding], answer: Answer) -> Iterator[Chart]:
    lines: dict[int, list[str]] = {}
    for place, position, _, _, line, _ in answer.rows:
        if position == "0":
            lines.setdefault(int(place or 0), []).append(line or "")
    for number, binding in enumerate(bindings):
        rules = [
            Charted(
                call.macro,
                str(binding.relation),
                next(iter(call.rule.fields), None),
                call.rule.clause.place,
                call.rule.enforcement.severity == "warn",
            )
            for call in binding.calls
        ]
        yield from read_charts(lines.get(number, ()), rules)
