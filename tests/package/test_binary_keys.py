"""Keys such as md5() gives: bytes that are no text. A failure shows them in hex."""

import pytest

from tests.guard_table import TODAY, Days

TABLES = {
    "known": "select unhex('ff00') as id",
    "keyed": """
        select unhex(id) as id, line, state
        from (values ('ff00', 1, 'shut'), ('ff00', 2, 'open'), ('c35c', 1, 'open'),
            ('c35c', 1, 'open'), (null, 1, 'open')) as rows(id, line, state)""",
    "sliced": f"""
        select moment, amount, unhex(if(region = 'eu', 'ff00', 'c35c')) as id
        from ({Days("", "", amount="if(age = 0 and n % 2 = 0, 0, amount)", days=20).sql})""",
}
CASES = {
    "repeated": ("keyed", "unique_key('id')", "2  'ff00'"),
    "composite": ("keyed", "unique_key(['id', 'line'])", "2  'c35c, 1'"),
    "orphaned": ("keyed", "references('id', source('main', 'known'), 'id')", "2  'c35c'"),
    "entity": ("keyed", "transitions('state', 'id', 'line', ['open', 'shut'])", "shut -> open"),
    "by_key": ("sliced", "drift('amount', time='moment', by='id')", "2026-03-30, id ff00: "),
}


@pytest.fixture(scope="module")
def printout(warehouse):
    sources = ", ".join(f"{{name: {name}}}" for name in TABLES)
    project = warehouse(
        {"models/sources.yml": f"sources: [{{name: main, tables: [{sources}]}}]"}
        | {
            f"tests/{name}.sql": f"{{{{ failloud.check(source('main', '{t}'), [failloud.{r}]) }}}}"
            for name, (t, r, _) in CASES.items()
        }
    )
    project.load(";".join(f"create table {name} as {sql}" for name, sql in TABLES.items()))
    return project.dbt("test", "--vars", f"{{failloud_as_of: {TODAY}}}").stdout


@pytest.mark.parametrize("name", CASES)
def test_a_rule_takes_a_binary_key(warehouse, printout, name):
    [paragraph] = [each for each in printout.split("\n\n") if f"= test: {name}\n" in each]
    assert CASES[name][2] in paragraph, printout
