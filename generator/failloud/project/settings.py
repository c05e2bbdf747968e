"""failloud.yml."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from failloud.core.errors import InputError, Place
from failloud.disk.files import Folder
from failloud.document import Node, parse
from failloud.report import SEVERITIES, Finding
from failloud.report.rules import RULES

SETTINGS_FILE = "failloud.yml"
STYLES = ("singular", "generic")
DIALECTS = tuple(
    "athena bigquery databricks duckdb postgres redshift snowflake spark trino".split()
)


@dataclass(frozen=True)
class Settings:
    contracts: tuple[str, ...] = ("contracts",)
    style: str = "singular"
    dialect: str | None = None
    exclude: tuple[str, ...] = ()
    sentinels: tuple[str, ...] = ()
    bind: Mapping[str, Node] = field(default_factory=dict)
    """By a contract's dataset or path."""
    severities: Mapping[str, Any] = field(default_factory=dict)
    notify: Mapping[str, Node] = field(default_factory=dict)
    """By team, the name of an environment variable."""

    def with_severities(self, findings: Iterable[Finding]) -> list[Finding]:
        """A rule's notes stay notes: raising those would bury the findings that matter."""
        return [
            replace(finding, severity=severity)
            if severity and (finding.severity != "note" or RULES[finding.rule].severity == "note")
            else finding
            for finding in findings
            if (severity := self.severities.get(finding.rule)) != "off"
        ]


def read_settings(folder: Folder) -> Settings:
    if not folder.exists(SETTINGS_FILE):
        if folder.exists("failloud.yaml"):
            raise InputError(f"rename this file to {SETTINGS_FILE}", Place("failloud.yaml"))
        return Settings()
    root = parse(folder.read(SETTINGS_FILE), SETTINGS_FILE)
    for path in root.get_items("contracts"):
        if not folder.exists(path.text()):
            raise path.error(f"`contracts` names {path.text()}, which does not exist")
    given = root.only(_READERS).items()
    values: dict[str, Any] = {key: _READERS[key](node) for key, node in given if node.value}
    return Settings(**values)


def _severities(node: Node) -> dict[str, str]:
    return {
        rule: "warning" if level.value == "warn" else level.choice((*SEVERITIES, "off"))
        for rule, level in node.only(RULES).items()
    }


def _routes(node: Node) -> dict[str, Node]:
    # No message quotes what is there, which is likely a secret.
    is_mapping = isinstance(node.value, dict)
    for route in node.entries().values() if is_mapping else [node]:
        if not (is_mapping and re.fullmatch(r"[A-Za-z_]\w*", str(route.value or ""))):
            cause = "`notify` takes the name of an environment variable for each team"
            help = "write `notify: {default: ALERTS}`, and keep the secret URLs in ALERTS"
            raise route.error(cause, help)
    return node.entries()


_READERS = {
    "contracts": Node.texts,
    "style": lambda node: node.choice(STYLES),
    "dialect": lambda node: node.choice(DIALECTS),
    "exclude": lambda node: tuple(path.removeprefix("./") for path in node.texts()),
    "sentinels": Node.texts,
    "bind": Node.entries,
    "severities": _severities,
    "notify": _routes,
}
