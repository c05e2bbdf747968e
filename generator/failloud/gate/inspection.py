"""All that can be learnt from one file alone."""

import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

import duckdb

from failloud.contract import Contract
from failloud.core.errors import InputError
from failloud.gate.findings import not_checked
from failloud.gate.history.canary import SAMPLE_ROWS
from failloud.gate.history.profile import Observed, Profiler
from failloud.gate.history.usual import usual_findings
from failloud.gate.history.window import watches_of
from failloud.gate.reading.columns import ROW, TypedRows
from failloud.gate.reading.engine import Database, connect, first_line, told
from failloud.gate.reading.fields import column_names
from failloud.gate.reading.formats import open_table
from failloud.gate.reading.layout import Layout
from failloud.gate.reading.source import DataFile, Unreadable
from failloud.gate.reading.table import FileTable
from failloud.gate.rows.checks import checks_of
from failloud.gate.rows.conditions import unevaluable
from failloud.gate.rows.failures import failure_findings
from failloud.gate.rows.measures import measure_findings
from failloud.gate.rows.scan import scan
from failloud.report import Finding
from failloud.rules.guards.base import Watch
from failloud.rules.statements.file import FileSettings
from failloud.rules.table.usual import Usual


@dataclass(frozen=True)
class Inspection:
    findings: Sequence[Finding]
    rows: int = 0
    header_line: int = 1
    watches: Sequence[Watch] = ()
    observed: Mapping[str, Observed] = field(default_factory=dict)
    sample: Sequence[Sequence[str | None]] = ()
    """A header and its rows, for the canary."""


@dataclass(frozen=True)
class Inspector:
    contract: Contract
    now: datetime
    takes_profile: bool
    takes_sample: bool

    def inspect(self, file: DataFile) -> Inspection:
        settings, names = FileSettings.of(self.contract), column_names(self.contract)
        is_profiled = self.takes_profile or bool(self.contract.active(Usual))
        with tempfile.TemporaryDirectory(prefix="failloud-") as folder:
            try:
                with connect(file.path, Path(folder), is_profiled=is_profiled) as database:
                    table = open_table(file, settings, names, database, Path(folder))
                    try:
                        table.prepare()
                        return self._with_recovery(file, table, database)
                    except Unreadable as fault:
                        layout = Layout(self.contract, table, file)
                        return Inspection([*layout.findings(), _unreadable(fault, file)])
            except Unreadable as fault:
                return Inspection([_unreadable(fault, file)])
            except duckdb.Error as error:
                cause = f"cannot check the file: {told(error, self.contract)}"
                raise InputError(cause, file.at()) from None

    def _with_recovery(self, file: DataFile, table: FileTable, database: Database) -> Inspection:
        """A query fails through the file's fault or the contract's. Reading alone tells which."""
        try:
            return self._inspect(file, table, database)
        except duckdb.Error:
            table.recover()
        try:
            database.execute(f"select min(columns(*)::varchar) from ({table.rows})")
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error as error:
            raise Unreadable(first_line(error)) from None
        return self._inspect(file, table, database)

    def _inspect(self, file: DataFile, table: FileTable, database: Database) -> Inspection:
        layout = Layout(self.contract, table, file)
        relation = TypedRows(self.contract, table, layout)
        relation.store_if_wide(database)
        checks = list(checks_of(self.contract, relation.columns, self.now))
        watches = watches_of(self.contract) if self.takes_profile else []
        measured = [*self.contract.active(Usual), *(watch.rule for watch in watches)]
        measured = [rule for rule in measured if relation.columns.keys() >= set(rule.fields)]
        unusable = list(
            unevaluable(database, relation, [*(each.rule for each in checks), *measured])
        )
        skipped = {id(rule) for rule, _ in unusable}
        usable = {id(rule) for rule in measured} - skipped
        watches = [watch for watch in watches if id(watch.rule) in usable]
        ranges = [rule for rule in self.contract.active(Usual) if id(rule) in usable]
        profiler = Profiler(self.contract, relation.columns, watches, ranges)

        result = scan(
            database, relation, [c for c in checks if id(c.rule) not in skipped], profiler.measures
        )
        header_line = table.columns[0].line
        if not result.rows:
            raise Unreadable("the file has a header, and no rows", header_line)
        observed = profiler.read(result.measured)
        findings = [
            *layout.findings(),
            *(_doubted(doubt, file) for doubt in table.doubts.values()),
            *failure_findings(result, self.contract, table, file),
            *measure_findings(self.contract, database, relation, file.at(header_line)),
            *usual_findings(ranges, self.contract, observed, file.at(header_line)),
            *(not_checked(rule, reason, "warning") for rule, reason in unusable),
        ]
        sample = _sample(database, relation, self.contract.members) if self.takes_sample else ()
        return Inspection(findings, result.rows, header_line, watches, observed, sample)


def _sample(
    database: Database, relation: TypedRows, members: Collection[str]
) -> list[Sequence[str | None]]:
    """The same rows on every run, under the contract's names, with numbers spelt the usual way."""
    columns = {name: each for name, each in relation.columns.items() if name not in members}
    values = [
        f"{column.value}::varchar" if column.family in ("integer", "decimal") else column.text
        for column in columns.values()
    ]
    parts = [
        database.execute(f"""
            select {", ".join(batch)} from {relation.sql(*batch, numbered=True)}
            order by hash({ROW}) limit {SAMPLE_ROWS}""").fetchall()
        for batch in relation.batches(values or ["1"])
    ]
    return [list(columns), *(tuple(chain(*row)) for row in zip(*parts, strict=True))]


def _doubted(doubt: Unreadable, file: DataFile) -> Finding:
    details = {"field": None, "kind": "file"}
    return Finding(
        "not-checked", "warning", file.at(doubt.line), str(doubt), doubt.help, details=details
    )


def _unreadable(fault: Unreadable, file: DataFile) -> Finding:
    place = file.at(fault.line)
    return Finding(
        "unreadable-file", "error", place, str(fault), fault.help, details={"field": None}
    )
