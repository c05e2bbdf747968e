"""Trino refuses a query of more than 150 stages, and plans a CTE anew wherever it is named."""

import re

import pytest

from tests.guard_table import TODAY

NUMBER = "{drift: true, unit: cents, default: 0}"
CATEGORY = "{type: string, drift: true, default: unknown}"


def contract(count):
    fields = (f"  number_{n}: {NUMBER}\n  category_{n}: {CATEGORY}\n" for n in range(count))
    return "time: moment\ndrift: true\nfields:\n" + "".join(fields)


@pytest.mark.engines("trino")
def test_more_guarded_fields_take_no_more_stages_or_reads(warehouse):
    project = warehouse(
        {
            "models/s.yml": "sources: [{name: main, tables: [{name: narrow}, {name: wide}]}]",
            "contracts/narrow.yml": contract(2),
            "contracts/wide.yml": contract(5),
        }
    )
    columns = ", ".join(f"range + 1 as number_{n}, 'a' as category_{n}" for n in range(5))
    rows = f"select timestamp '{TODAY}' - to_hours(range) as moment, {columns} from range(900)"
    project.load(f"create table narrow as {rows}; create table wide as {rows}")
    project.failloud("generate")
    project.dbt("compile", "--vars", f"{{failloud_as_of: {TODAY}}}")

    costs = []
    for result in project.tests():
        [[plan]] = project.sql(f"explain (type distributed) {result['compiled_code']}")
        costs.append((len(re.findall("(?m)^Fragment", plan)), plan.count("table = memory:")))
    [(stages, reads), other] = costs
    assert other == (stages, reads)
    assert stages <= 50
    assert 1 <= reads <= 4
