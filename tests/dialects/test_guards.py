"""The guards' cases, in each dialect."""

import re

import duckdb
import pytest

from tests.dialects.parsing import parse, rows_on
from tests.guard_table import CASES, SHAPES, TODAY

pytestmark = pytest.mark.translates


def columns(case):
    table = duckdb.sql(case.sql)
    return dict(zip(table.columns, map(str, table.types), strict=True))


@pytest.fixture(scope="module")
def queries(offline):
    project = offline(
        {name: columns(case) for name, case in CASES.items()},
        {f"contracts/{name}.yml": case.contract for name, case in CASES.items()},
    )
    assert project.failloud("generate").status == 0
    found = {}
    for sql in project.compile(failloud_as_of=TODAY).values():
        found.setdefault(re.search(r"contracts/(\w+)\.yml", sql)[1], []).append(sql)
    return found


@pytest.mark.parametrize("name", CASES)
def test_every_query_parses(queries, dialect, name):
    for sql in queries[name]:
        parse(sql, dialect)


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_of_query_keeps_its_verdict_in_translation(queries, dialect, name):
    case = CASES[name]
    connection = duckdb.connect()
    connection.execute(f"set timezone = 'UTC'; create table \"{name}\" as {case.sql}")
    trees = [parse(sql, dialect) for sql in queries[name]]
    rows = [row for tree in trees for row in rows_on(connection, tree)]
    levels = {warning_only for *_, warning_only in rows}
    assert ("fail" if 0 in levels else "warn" if levels else "pass") == case.status, rows
    assert case.says in "\n".join(f"{count}  '{value}'" for _, _, value, count, *_ in rows)
