"""`dbt build` through the Snowflake and BigQuery adapters, on some of the shared cases."""

import json
import re
from dataclasses import replace

import pytest

from tests import guard_table, rule_table

RULES = [
    case
    for case in rule_table.CASES
    if case.name in ("one_of", "column_in_mixed_case", "too_large_a_share", "warn", "pii", "clean")
]
GUARDS = {name: guard_table.CASES[name] for name in ("backwards", "strict", "old_rows_null")} | {
    # Fewer rows, since an emulator is slow to take them.
    name: replace(guard_table.CASES[name], rows=60, days=40)
    for name in ("healthy", "dollars")
}


def guards_on(cloud):
    """crucible-emulator cannot cast a timestamp to a time of day, as a daily guard does."""
    return {
        name: case
        for name, case in GUARDS.items()
        if cloud != "bigquery" or not isinstance(case, guard_table.Days)
    }


@pytest.fixture(scope="module")
def built(emulated, cloud):
    """By contract, its tests' results and its part of the printout."""
    cases = {case.name: case for case in RULES} | guards_on(cloud)
    tables = [{"name": name, "identifier": f"t_{name}"} for name in [*cases, "customers"]]
    sources = {"sources": [{"name": "main", "schema": "pub", "tables": tables}]}
    project = emulated({f"contracts/{name}.yml": case.contract for name, case in cases.items()})
    project.write({"models/sources.yml": json.dumps(sources)})
    with project.loading() as connection:
        for table in [rule_table.CUSTOMERS, *(case.table for case in RULES)]:
            replace(table, name=f"t_{table.name}").create(connection.execute)
        for name, case in guards_on(cloud).items():
            connection.execute(f"create table t_{name} as {case.sql}")
    assert project.findings("generate") == []

    run = project.dbt("build", "--vars", f"{{failloud_as_of: {guard_table.TODAY}}}")

    found = {}
    for result in project.tests():
        contract = re.search(r"contracts/(\w+)\.yml", result["compiled_code"] or "")
        assert contract and result["status"] != "error", result["message"]
        printout = "\n".join(part for part in run.output.split("\n\n") if contract[0] in part)
        found.setdefault(contract[1], ([], printout))[0].append(result)
    return found


def worst(results):
    return min((result["status"] for result in results), key=["fail", "warn", "pass"].index)


@pytest.mark.parametrize("case", RULES, ids=lambda case: case.name)
def test_a_rule_fails_as_many_rows_as_are_bad(built, case):
    results, _ = built[case.name]
    status = "pass" if not case.failures else "warn" if case.severity == "warn" else "fail"
    assert worst(results) == status
    assert sum(result["failures"] for result in results) == len(case.failures)


def test_a_failure_names_its_values_unless_they_are_personal(built):
    assert "1  'b'" in built["warn"][1]
    assert "(values hidden)" in built["pii"][1]
    assert built["clean"][1] == ""


@pytest.mark.parametrize("name", GUARDS)
def test_a_guards_verdict_and_its_explanation(built, cloud, name):
    if name not in guards_on(cloud):
        pytest.skip(guards_on.__doc__)
    results, printout = built[name]
    assert worst(results) == GUARDS[name].status, printout
    assert GUARDS[name].says in printout
