"""What `learn` has to say, besides the contracts that it writes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from failloud.backtest.findings import Line
from failloud.core.errors import Place
from failloud.core.words import count, series, shown
from failloud.learn.proposals import LEAST_ROWS
from failloud.learn.replay import Unusual
from failloud.learn.survey import Arrivals
from failloud.project import Binding, Relation
from failloud.report import Finding, Severity


def not_learnt(relation: Relation, place: Place, cause: str, severity: Severity) -> Finding:
    return _about(relation, place, "not-learnt", severity, f"is left out: {cause}")


def skipped_columns(relation: Relation, place: Place, names: Sequence[str]) -> Finding:
    said = f"gets no rules on {series(names, most=5)}"
    help = "`learn` reads plain text, numbers, booleans and dates, with no dot in their name"
    return _about(relation, place, "not-learnt", "note", said, help)


def too_little_data(
    relation: Relation, place: Place, rows: int, arrivals: Arrivals | None
) -> Iterator[Finding]:
    if rows < LEAST_ROWS:
        said = f"has {count(rows, 'row')}, too few to learn much from"
        yield _about(relation, place, "too-little-data", "warning", said)
    elif arrivals and arrivals.obstacle:
        said = f"gets no daily guards: {arrivals.obstacle}"
        yield _about(relation, place, "too-little-data", "note", said)


def accepted_days(relation: Relation, place: Place, unusual: Sequence[Unusual]) -> Finding:
    causes = sorted(
        f"{each.cause} ({each.field})" if each.field else each.cause for each in unusual
    )
    said = f"had {count(len({each.day for each in unusual}), 'unusual day')}, now accepted"
    help = "if one was a fault, repair that day and take it out of the contract"
    finding = _about(relation, place, "unusual-day", "warning", said, help)
    return replace(finding, notes=tuple(causes))


def disagreements(binding: Binding, lines: Mapping[int, Sequence[Line]]) -> Iterator[Finding]:
    """The rules of an existing contract that the data breaks. `lines` are by the rule's number."""
    for number, call in enumerate(binding.calls, 1):
        rule, field = call.rule, ", ".join(call.rule.fields)
        subject = ".".join(filter(None, (str(binding.relation), field)))
        for line in lines.get(number, ()):
            example = f", such as {shown(line.value)}" if line.value is not None else ""
            yield Finding(
                call.macro,
                "error" if rule.enforcement.severity == "error" and not line.grade else "warning",
                rule.clause.place,
                f"{subject} breaks its `{call.macro}` {count(line.rows, 'time')}{example}",
                "repair the data, or change the rule; `learn` leaves it as it is",
                details={"relation": str(binding.relation), "field": field or None},
            )


def _about(
    relation: Relation, place: Place, rule: str, severity: Severity, said: str, help: str = ""
) -> Finding:
    details = {"relation": str(relation)}
    return Finding(rule, severity, place, f"{relation} {said}", help, details=details)
