"""Says a thing once: findings that have one cause and one cure become one.

This comes after annotations and the baseline, which go on accepting each of them by itself.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

from failloud.audit.rules import incremental_ignores_columns as incremental
from failloud.core.errors import Place
from failloud.core.words import count, series
from failloud.report import Finding


def folded(findings: Iterable[Finding], project_file: Place | None = None) -> list[Finding]:
    """A finding about the whole project stands at `project_file`, or else at its first model."""
    groups = defaultdict(list)
    for number, finding in enumerate(findings):
        groups[finding.rule, finding.severity, _cause(finding) or number].append(finding)
    return [_as_one(sorted(each, key=lambda f: f.place), project_file) for each in groups.values()]


def _cause(finding: Finding) -> Hashable:
    match finding.rule:
        case incremental.RULE:
            return "the project"
        case "not-analysed":
            return finding.details.get("macro")
        case "silent-default":
            return finding.place.path, finding.message
        case "silent-else" if finding.severity == "note":
            return finding.place.path, finding.message
    return None


def _as_one(group: list[Finding], project_file: Place | None) -> Finding:
    first, *others = group
    if first.rule == incremental.RULE:
        return incremental.for_all(group, project_file)
    if macro := first.details.get("macro"):
        return _of_macro(group, macro)
    if not others:
        return first
    lines = [finding.place.line for finding in group]
    note = f"the same on {'lines' if others[1:] else 'line'} {series(map(str, lines[1:]))}"
    return replace(first, notes=(*first.notes, note), details={**first.details, "lines": lines})


def _of_macro(group: list[Finding], macro: str) -> Finding:
    models = [finding.place.path for finding in group if finding.place.path != macro]
    own = next((finding for finding in group if finding.place.path == macro), None)
    if len(group) == 1:
        return own or replace(group[0], notes=(f"it fails in {macro}",))
    return replace(
        own or replace(group[0], place=Place(macro)),
        notes=(f"so {count(len(models), 'caller')} could not be read, such as {models[0]}",),
        related=tuple(map(Place, models)),
        details={"macro": macro, "models": models},
    )
