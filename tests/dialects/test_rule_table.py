"""The rule table, in each dialect and both plans."""

import re
from collections import Counter

import duckdb
import pytest

from tests.dialects.parsing import parse, rows_on
from tests.generate.test_rule_table import expected
from tests.rule_table import AS_OF, CASES, CUSTOMERS

pytestmark = pytest.mark.translates

TABLES = [CUSTOMERS, *(case.table for case in CASES)]


@pytest.mark.parametrize("plan", ["one_scan", "per_rule"])
def test_every_query_parses_and_in_translation_fails_the_bad_rows(offline, dialect, plan):
    contracts = {f"contracts/{case.name}.yml": case.contract for case in CASES}
    project = offline({table.name: table.columns for table in TABLES}, contracts)
    assert project.findings("generate") == []
    connection = duckdb.connect()
    for table in TABLES:
        table.create(connection.execute)

    found = {}
    for sql in project.compile(failloud_as_of=AS_OF, failloud_plan=plan).values():
        failures = found.setdefault(re.search(r"contracts/(\w+)\.yml", sql)[1], Counter())
        for rule, field, value, count, *_ in rows_on(connection, parse(sql, dialect)):
            failures[rule, field, value] += count

    assert found == {
        case.name: {failure[1:]: count for failure, count in expected(case).items()}
        for case in CASES
    }
