"""Sorts findings into the page's cards, and gives each card its charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from failloud.report.chart import Chart
from failloud.report.finding import Finding, Report, worst_first


@dataclass(frozen=True)
class Card:
    """One finding; or those of one rule and field, such as its failed days. The worst is first."""

    findings: Sequence[Finding]
    charts: Sequence[Chart]

    @property
    def owner(self) -> str:
        return str(self.findings[0].details.get("owner") or "")


def cards_of(report: Report) -> Iterator[Card]:
    groups: dict[object, list[Finding]] = {}
    for fingerprint, finding in worst_first(report.findings):
        is_grouped = "relation" in finding.details and finding.severity != "note"
        groups.setdefault(_rule_of(finding) if is_grouped else fingerprint, []).append(finding)
    charts: dict[object, list[Chart]] = {}
    for chart in report.charts:
        of = chart.of
        charts.setdefault((of.rule, of.place, of.relation, of.field), []).append(chart)
    for key, findings in groups.items():
        yield Card(findings, charts.get(key, ()))


def by_owner(cards: Sequence[Card]) -> dict[str, list[Card]]:
    """Owners in the order of their worst findings. Cards with no owner are under ''."""
    owners: dict[str, list[Card]] = {}
    for card in sorted(
        cards, key=lambda card: (card.findings[0].severity != "error", not card.owner)
    ):
        owners.setdefault(card.owner, []).append(card)
    return owners


def _rule_of(finding: Finding) -> tuple[object, ...]:
    details = finding.details
    return finding.rule, finding.place, details["relation"], str(details.get("field") or "") or None
