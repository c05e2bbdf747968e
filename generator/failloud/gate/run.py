"""One file through the gate: inspect it, compare it with its history, then record or hold it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from failloud.contract import Contract
from failloud.core.errors import InputError
from failloud.disk.files import os_errors
from failloud.gate.findings import not_checked
from failloud.gate.history.cadence import (
    cadence_of,
    late_findings,
    missing_findings,
    repeat_finding,
)
from failloud.gate.history.canary import Canary, canary_findings
from failloud.gate.history.guards import guard_findings
from failloud.gate.history.shifts import shift_findings
from failloud.gate.history.state import Delivery, State, locked_state
from failloud.gate.history.window import History, longest_window, watches_of
from failloud.gate.inspection import Inspection, Inspector
from failloud.gate.quarantine import hold, rejection_report, report_of
from failloud.gate.reading.formats import format_of
from failloud.gate.reading.source import DataFile
from failloud.report import Finding, Report, Severity
from failloud.rules import Rule
from failloud.rules.statements.file import FileSettings


@dataclass(frozen=True)
class Admission:
    path: Path
    findings: Sequence[Finding]
    is_accepted: bool
    rows: int | None = None
    held_at: Path | None = None


@dataclass(frozen=True)
class Gate:
    contract: Contract
    now: datetime
    state: Path | None = None
    quarantine: Path | None = None
    canary: Canary | None = None
    fail_on: Severity = "error"

    def __post_init__(self) -> None:
        if self.canary and not self.state:
            raise InputError("a canary needs a state folder, to keep the last file's scores")
        object.__setattr__(self, "contract", self.contract.at(self.now))

    def open(self, path: Path) -> DataFile:
        settings = FileSettings.of(self.contract)
        file = DataFile(path, settings.encoding)
        format_of(file, settings)
        return file

    def unchecked(self) -> Iterator[Finding]:
        """What the contract asks, and no file can answer."""
        for rule in self.contract.active(Rule):
            if rule.needs_warehouse:
                yield not_checked(rule, "it needs the warehouse")
            elif reason := rule.obstacle(self.contract):
                yield not_checked(rule, reason, "warning")
        if not self.state:
            guards = (watch.rule for watch in watches_of(self.contract))
            for needy in filter(None, (*guards, cadence_of(self.contract))):
                yield not_checked(needy, "it needs earlier files, which --state keeps")
        for item in self.contract.unenforced:
            if not item.is_remark:
                message = f"{item.clause} is not enforced: {item.reason}"
                yield Finding("not-enforced", "warning", item.clause.place, message)

    def overdue(self, state_folder: Path) -> list[Finding]:
        with os_errors("use", state_folder.as_posix()), locked_state(state_folder) as state:
            return list(missing_findings(self.contract, self._deliveries(state), self.now))

    def admit(self, path: Path) -> Admission:
        file = self.open(path)
        with os_errors("gate", path.as_posix()):
            if self.state:
                return self._admit_with_history(file, self.state)
            inspection = Inspector(self.contract, self.now, False, False).inspect(file)
            return self._held(self._outcome(file, inspection.findings, inspection))

    def _admit_with_history(self, file: DataFile, state_folder: Path) -> Admission:
        digest, name = file.digest(), file.path.name
        with locked_state(state_folder) as state:
            deliveries, original = self._deliveries(state), self._same_content(state, digest, name)
        if original and original.name == name and original.verdict == "released":
            return Admission(file.path, [repeat_finding(original, name, self.now, file.at())], True)

        inspection = Inspector(self.contract, self.now, True, bool(self.canary)).inspect(file)
        findings, scores = list(inspection.findings), []
        if not original:
            findings += late_findings(self.contract, deliveries, self.now, file.at())
            scores = self._compare(file, inspection, History.of(deliveries, self.now), findings)

        # The slow work is done outside the lock, so another gate may have let this content in.
        with locked_state(state_folder) as state:
            if original := self._same_content(state, digest, name):
                findings = [
                    *inspection.findings,
                    repeat_finding(original, name, self.now, file.at()),
                ]
            outcome = self._outcome(file, findings, inspection)
            is_still_held = not outcome.is_accepted and report_of(file.path).exists()
            if is_still_held or (original and original.name == name):
                return outcome
            delivery = Delivery(
                self.contract.dataset,
                name,
                digest,
                self.now,
                "accepted" if outcome.is_accepted else "rejected",
                str(file.path.parent.resolve() / name),
                profile={subject: each.summary for subject, each in inspection.observed.items()},
                scores=scores,
            )
            state.record(delivery)
        return self._held(outcome)

    def _compare(
        self, file: DataFile, inspection: Inspection, history: History, findings: list[Finding]
    ) -> list[float]:
        """Add to `findings`, and give the canary's scores. It is spared a malformed file."""
        place = file.at(inspection.header_line)
        for compare in (shift_findings, guard_findings):
            findings += compare(
                inspection.watches, self.contract, inspection.observed, history, place
            )
        if not self.canary or Report(inspection.findings).fails("error"):
            return []
        try:
            scores = self.canary.scores(inspection.sample)
        except InputError:
            if Report(findings).fails("error"):
                return []  # the file may well be what broke it
            raise
        findings += canary_findings(scores, history, place)
        return scores

    def _outcome(
        self, file: DataFile, findings: Sequence[Finding], inspection: Inspection
    ) -> Admission:
        is_accepted = not Report(findings).fails(self.fail_on)
        return Admission(file.path, findings, is_accepted, inspection.rows or None)

    def _held(self, outcome: Admission) -> Admission:
        if outcome.is_accepted or not self.quarantine:
            return outcome
        report = rejection_report(self.contract, outcome.path, outcome.findings, self.now)
        return replace(outcome, held_at=hold(outcome.path, self.quarantine, report))

    def _deliveries(self, state: State) -> list[Delivery]:
        days = longest_window(self.contract) + 1
        return state.deliveries(self.contract.dataset, self.now - timedelta(days))

    def _same_content(self, state: State, digest: str, name: str) -> Delivery | None:
        """A file with this content that was let through, of this name if there is one."""
        copies = (
            each
            for each in state.with_digest(digest)
            if each.dataset == self.contract.dataset and each.verdict != "rejected"
        )
        return min(copies, key=lambda each: each.name != name, default=None)
