"""The rule table, through `gate` in each format and through `validate`."""

import csv
import json
import warnings
from collections import Counter
from decimal import Decimal

import duckdb
import pytest

import failloud
from tests.rule_table import AS_OF, CASES


def write_csv(path, table):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = (["\\N" if value is None else value for value in row] for row in table.rows)
        csv.writer(file).writerows([["n", *table.columns], *([n, *r] for n, r in enumerate(rows))])


def write_jsonl(path, table):
    def plain(value):
        """A decimal that is too long for a JSON number travels as text."""
        return float(value) if isinstance(value, Decimal) and value < 10**15 else str(value)

    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    path.write_text("".join(json.dumps(row, default=plain) + "\n" for row in rows))


def write_parquet(path, table):
    with duckdb.connect() as connection:
        table.create(connection.execute)
        connection.table(f'"{table.name}"').to_parquet(str(path))


WRITERS = {"csv": (write_csv, 2), "jsonl": (write_jsonl, 1), "parquet": (write_parquet, 1)}


@pytest.mark.parametrize("format_", WRITERS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_gate_fails_exactly_the_bad_rows(inbox, case, format_):
    write, first_line = WRITERS[format_]
    write(inbox.root / "rows", case.table)
    inbox.contract(case.contract + "columns: partial\nfile: {null_values: ['\\N']}\n")
    content = (inbox.root / "rows").read_bytes()
    result = inbox.gate(content, "--format", "json", "--as-of", AS_OF, name=f"feed.{format_}")
    findings = result.json["findings"]

    unchecked = {each["details"]["kind"] for each in findings if each["rule"] == "not-checked"}
    assert unchecked == ({"references"} if "references" in case.yaml else set())
    failures = [(rule, row) for rule, row in case.failures if rule != "references"]
    expected = Counter(rule for rule, _ in failures)
    found = {each["rule"]: each for each in findings if each["severity"] != "note"}
    if not case.table.rows:
        assert list(found) == ["unreadable-file"]
        return
    assert {rule: each["details"]["rows"] for rule, each in found.items()} == expected
    assert result.status == (bool(failures) and case.severity == "error")
    for rule, finding in found.items():
        bad = [row for kind, row in failures if kind == rule]
        if "\n" not in "".join(str(value) for row in case.table.rows for value in row):
            named = [case.table.rows[line - first_line] for line in finding["details"]["lines"]]
            assert named and all(row in bad for row in named)
        assert bool(finding["details"]["values"]) == case.shows_values


@pytest.mark.parametrize(
    "case", [case for case in CASES if "tolerated" not in case.name], ids=lambda case: case.name
)
def test_validate_fails_exactly_the_bad_rows(inbox, case):
    """Keys, references and tolerances are about many rows, and one event cannot show them."""
    inbox.contract(case.contract)
    contract = failloud.load_contract("applicants.yml")
    found = Counter()
    for row in case.table.rows:
        with warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            try:
                failloud.validate(dict(zip(case.columns, row, strict=True)), contract, as_of=AS_OF)
            except failloud.ContractViolation as error:
                found.update(("error", each.rule, row) for each in error.violations)
        found.update(("warn", "one_of", row) for each in warned if "one of" in str(each.message))
    assert found == Counter(
        (case.severity, rule, row)
        for rule, row in case.failures
        if rule not in ("unique_key", "references")
    )
