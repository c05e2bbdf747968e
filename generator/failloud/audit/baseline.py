"""The findings that a team accepted when it adopted the audit, so that only new ones fail."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from failloud.audit.judgements import with_new_values
from failloud.core.errors import InputError, Place
from failloud.disk.files import Folder
from failloud.report import Finding
from failloud.report.finding import fingerprinted, next_fingerprint

BASELINE_FILE = "failloud-baseline.json"
VERSION = 1
_PARSER_MESSAGE = re.compile(r"(this \w+ cannot be read as \w+ SQL): (?!it is )")


class Baseline:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.entries = _read(folder) if folder.exists(BASELINE_FILE) else {}

    def split(self, findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that are new, and as notes those that are accepted."""
        new, accepted = [], []
        for fingerprint, finding in fingerprinted(findings):
            if unaccepted := self.unaccepted(fingerprint, finding):
                new.append(unaccepted)
            else:
                message = f"in the baseline: {finding.message}"
                accepted.append(replace(finding, severity="note", message=message))
        return new, accepted

    def unaccepted(self, fingerprint: str, finding: Finding) -> Finding | None:
        entry = self.entries.get(fingerprint)
        if not entry:
            return finding
        values = finding.details.get("values", [])
        if (callers := finding.details.get("callers")) and not entry.get("all_callers"):
            # Version 0.1.0 listed the values of a macro's worst caller alone.
            values = callers[0].get("values", [])
        accepted = set(map(str, entry.get("values", ())))
        extra = [value for value in values if str(value) not in accepted]
        return with_new_values(finding, extra, "the baseline") if extra else None

    def write(self, findings: Sequence[Finding], was_audited: Callable[[str], bool]) -> None:
        kept = {key: entry for key, entry in self.entries.items() if not was_audited(entry["path"])}
        self.entries = kept | {
            key: _entry(key, finding) for key, finding in fingerprinted(findings)
        }
        order = sorted(
            self.entries.values(), key=lambda e: (e["path"], e["rule"], e["fingerprint"])
        )
        text = json.dumps({"version": VERSION, "findings": order}, indent=2, ensure_ascii=False)
        self._folder.apply({BASELINE_FILE: text + "\n"})


def identity_of(cause: str) -> str:
    """A `not-analysed` finding's cause without sqlglot's message, which may change; or nothing."""
    return quoting[1] if (quoting := _PARSER_MESSAGE.match(cause)) else ""


def _by_fingerprint(entries: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Version 0.1.0 hashed sqlglot's words too, so such entries are fingerprinted again."""
    keyed = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for entry in entries:
        if identity := identity_of(str(entry.get("message"))):
            entry["fingerprint"] = next_fingerprint(seen, entry["rule"], entry["path"], identity)
        keyed[entry["fingerprint"]] = entry
    return keyed


def _entry(fingerprint: str, finding: Finding) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "path": finding.place.path,
        "rule": finding.rule,
        "fingerprint": fingerprint,
        "message": finding.message,
    }
    if "values" in finding.details:
        entry["values"] = sorted(map(str, finding.details["values"]))
        if "callers" in finding.details:
            entry["all_callers"] = True
    return entry


def _read(folder: Folder) -> dict[str, dict[str, Any]]:
    help = "restore it, or delete it and run `failloud audit --write-baseline`"
    try:
        root = json.loads(folder.read(BASELINE_FILE))
    except json.JSONDecodeError as error:
        place = Place(BASELINE_FILE, error.lineno)
        raise InputError(f"invalid JSON: {error.msg}", place, help) from None
    match root:
        case {"version": int(version)} if version > VERSION:
            cause = f"the baseline has version {version}, and this failloud reads {VERSION}"
            raise InputError(cause, Place(BASELINE_FILE), "upgrade failloud")
        case {"version": 1, "findings": list(entries)} if all(map(_is_entry, entries)):
            return _by_fingerprint(entries)
    cause = "a baseline needs `version`, and `findings` each with `path`, `rule` and `fingerprint`"
    raise InputError(cause, Place(BASELINE_FILE), help)


def _is_entry(entry: Any) -> bool:
    match entry:
        case {"path": str(), "rule": str(), "fingerprint": str()}:
            return isinstance(entry.get("values", []), list)
    return False
