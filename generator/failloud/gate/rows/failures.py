"""A broken row rule, in words: the counts, the values and their lines."""

from collections.abc import Iterator

from failloud.contract import Contract
from failloud.core.words import count, series, shown
from failloud.gate.findings import breach
from failloud.gate.reading.source import DataFile
from failloud.gate.reading.table import FileTable
from failloud.gate.rows.scan import Scan
from failloud.report import Finding


def failure_findings(
    scan: Scan, contract: Contract, table: FileTable, file: DataFile
) -> Iterator[Finding]:
    failures = scan.failures
    rows = {row for each in failures for row in each.first_rows}
    lines = table.lines_of(rows.union(s.first_row for each in failures for s in each.samples))
    for failure in failures:
        rule = failure.check.rule
        samples = () if contract.hides_values(rule) or not rule.fields else failure.samples
        some_lines = [lines[row] for row in failure.first_rows]
        width = len(f"{failure.samples[0].rows:,}")
        hidden = "the values are personal data; " if rule.fields else ""
        notes = [
            f"{s.rows:>{width},}  {shown(s.value)}, first on {table.unit} {lines[s.first_row]}"
            for s in samples
        ] or [f"{hidden}see {table.unit} {series(some_lines)}"]
        if tolerate := rule.enforcement.tolerate:
            notes.append(f"the contract tolerates {tolerate}")
        scope = f" where {where}" if (where := rule.enforcement.where) else ""
        is_last = scan.rows > 1 and failure.first_rows[0] == scan.rows
        yield breach(
            rule,
            file.at(some_lines[0]),
            f"{rule.requirement}{scope}: {count(failure.rows, 'row')} "
            f"{'breaks' if failure.rows == 1 else 'break'} this",
            rule.advice(failure.samples[0].value or "")
            or (table.last_row_advice if is_last else ""),
            notes=notes,
            rows=failure.rows,
            lines=some_lines,
            values=[
                {"value": s.value, "rows": s.rows, "line": lines[s.first_row]} for s in samples
            ],
        )
