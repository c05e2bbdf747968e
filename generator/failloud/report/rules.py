"""Every kind of finding, as rules.toml lists them."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from failloud.report.finding import Severity


@dataclass(frozen=True)
class FindingKind:
    check: str
    severity: Severity
    summary: str


RULES = {
    name: FindingKind(check, severity, summary)
    for check, by_severity in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
    for severity, summaries in by_severity.items()
    for name, summary in summaries.items()
}
AUDIT_RULES = [name for name, kind in RULES.items() if kind.check == "audit"]
