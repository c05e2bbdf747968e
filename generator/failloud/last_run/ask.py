"""The report's one dbt call. macros/commands/report.sql is the other end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from failloud.core.errors import InputError
from failloud.last_run.artifacts import Run
from failloud.last_run.checks import Check
from failloud.warehouse import Dbt

Item = Mapping[str, Any]
"""A question. Its `macro` answers it."""
_MOST_VALUES, _MOST_SENTENCES = 20, 200
_LONGEST_REQUEST = 600_000
"""It travels in the environment, of which macOS allows a megabyte."""


@dataclass(frozen=True)
class Offence:
    """A value that breaks a rule, or a sentence about it, with that rule's totals."""

    rule_number: int
    value: str | None
    rows: int
    all_rows: int
    all_values: int
    only_warns: bool


def as_in(run: Run, dbt: Dbt) -> Dbt:
    """With the run's target, profile and vars, where the command line names no others."""
    used = dbt.project_dir / run.arguments.get("profiles_dir", "")
    return replace(
        dbt,
        target=dbt.target or run.arguments.get("target"),
        profile=run.arguments.get("profile"),
        profiles_dir=dbt.profiles_dir or (used if (used / "profiles.yml").exists() else None),
        vars={**(run.arguments.get("vars") or {}), **dbt.vars},
    )


def offences_item(check: Check) -> Item:
    has_days = any(rule.noted.get("day") for rule in check.rules)
    most = _MOST_SENTENCES if has_days else _MOST_VALUES
    return {"macro": "_offences_now", "sql": check.sql, "most": most}


def offences_in(answer: Any) -> list[Offence] | InputError:
    return answer if isinstance(answer, InputError) else [Offence(**row) for row in answer]


def ask(dbt: Dbt, items: Sequence[Item]) -> list[Any]:
    """Each item's answer, or the InputError that kept it from having one."""
    answers: list[Any] = []
    try:
        for batch in _batches(items):
            answers += dbt.ask_each("_report_items", batch, {})
    except InputError as error:
        answers += [error] * (len(items) - len(answers))
    return answers


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    length = 0
    for item in items:
        if batch and length + len(str(item)) > _LONGEST_REQUEST:
            yield batch
            batch, length = [], 0
        batch.append(item)
        length += len(str(item))
    yield batch
