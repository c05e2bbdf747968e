"""SARIF 2.1.0, for code scanning."""

from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from failloud.core.errors import Place
from failloud.report.finding import Finding, Report, anchored
from failloud.report.json import dumps
from failloud.report.markup import prose
from failloud.report.rules import RULES
from failloud.report.text import printable

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# In a message, braces mark a placeholder and brackets a link.
_BRACES = str.maketrans({"{": "{{", "}": "}}"})
_BRACKETS = str.maketrans({"[": r"\[", "]": r"\]"})


def render(report: Report) -> str:
    rules = sorted({finding.rule for finding in report.findings})
    driver = {"name": "failloud", "version": version("failloud"), "rules": list(map(_rule, rules))}
    results = [
        _result(finding, fingerprint, rules.index(finding.rule))
        for fingerprint, finding in anchored(report.findings)
    ]
    run = {"tool": {"driver": driver}, "results": results}
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: str) -> dict[str, Any]:
    """GitHub wants all three texts. A rule that RULES lacks is a contract's."""
    kind = RULES.get(rule)
    summary = kind.summary if kind else f"The data breaks `{rule}`"
    return {
        "id": rule,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": f"{summary}."},
        "help": {"text": f"{summary}. Each result's message says what to do."},
        "defaultConfiguration": {"level": kind.severity if kind else "error"},
    }


def _result(finding: Finding, fingerprint: str, rule_index: int) -> dict[str, Any]:
    lines = finding.in_words()
    related = dict.fromkeys(filter(None, (finding.cause, *finding.related)))
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {
            "text": "\n".join(map(printable, lines)).translate(_BRACES | _BRACKETS),
            "markdown": "\n\n".join(map(prose, lines)).translate(_BRACES),
        },
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, **_location(place)} for number, place in enumerate(related, 1)
        ],
        # GitHub reads only the second.
        "partialFingerprints": dict.fromkeys(
            ("failloud/v1", "primaryLocationLineHash"), fingerprint
        ),
    }


def _location(place: Place) -> dict[str, Any]:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(place.path, errors="surrogateescape")},
            "region": {"startLine": place.line},
        }
    }
