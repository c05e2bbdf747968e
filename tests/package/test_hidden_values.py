"""Neither the printout, stored failures nor the engine's errors give a personal value away."""

import pytest

pytestmark = pytest.mark.needs("quiet_casts")

FIELDS = {
    "multiple": "secret: {pii: true, constraints: {multiple_of: 5}}",
    "measured": "secret: {pii: true, usual: {median: [1, 9]}}",
    "sliced": "secret: {pii: true}, amount: {type: integer, drift: {by: secret}}",
    "late": "late: {backfilled: true}, seen: {pii: true}",
}
RULES = {
    "whole": "whole_number('secret', pii=true)",
    "stale": "freshness('seen', 1, pii=true)",
    "command": "one_of('note', ['fine'])",
    "sized": "unit('secret', 'cents', 'seen', pii=true)",
}
ON_DUCKDB = {
    "listed": "one_of('secret', [5], pii=true)",
    "early": "min('secret', '2020-01-01', pii=true)",
    "future": "not_in_future('secret', pii=true)",
    "member": "max('j.a', 9, pii=true)",
}
MEMBERS = ", members={'j.a': {'path': ['j', 'a'], 'type': 'integer'}}"
PEOPLE = """
    create table people as select
        case when i = 0 then 'ann@example.com' else '5' end as secret,
        case when i = 0 then '{"a": ann@example.com' else '{"a": 1}' end as j,
        case when i = 0 then 'a ##[error]b ##vso[c]' else 'fine' end as note,
        case when i < 5 then 1 end as late,
        1 as amount,
        current_date - 2 - i::int + time '03:17:29' as seen
    from range(40) as days(i)
    """


@pytest.fixture(scope="module")
def shop(warehouse, engine):
    files = {
        "models/sources.yml": "sources: [{name: shop, schema: main, tables: [{name: people}]}]",
        "models/loud.sql": """{{ config(materialized='table') }}
            select case note when 'fine' then 'a' else {{ failloud.unmapped('note') }} end as a
            from main.people""",
    }
    for name, fields in FIELDS.items():
        files[f"models/{name}.sql"] = "select * from main.people"
        files[f"contracts/{name}.yml"] = f"model: {name}\ntime: seen\nfields: {{{fields}}}"
    for name, rule in (RULES | (ON_DUCKDB if engine == "duckdb" else {})).items():
        arguments = f"source('shop', 'people'), [failloud.{rule}]{MEMBERS * (name == 'member')}"
        files[f"tests/{name}.sql"] = f"{{{{ failloud.check({arguments}) }}}}"
    project = warehouse(files)
    project.load(PEOPLE)
    assert project.failloud("generate").status == 0
    project.output = project.dbt("build", "--store-failures").output
    return project


def test_no_personal_value_is_printed(shop):
    assert "error[backfilled]" in shop.output
    assert "the newest row is older" in shop.output
    assert "ann@" not in shop.output
    assert "03:17:29" not in shop.output


def test_text_that_cannot_be_cast_fails_its_row(shop, engine):
    expected = {"whole": 1, "failloud_multiple": 1}
    if engine == "duckdb":
        expected |= {"listed": 1, "member": 1, "early": 40, "future": 40}
    assert {name: shop.results()[name]["failures"] for name in expected} == expected


@pytest.mark.parametrize("test", ["sized", "failloud_measured"])
def test_it_stops_a_measure_without_being_quoted(shop, test):
    assert "a value of secret is not a number" in shop.results()[test]["message"]


def test_a_value_gives_no_command_to_a_ci_runner(shop):
    assert r"1  'a ##\[error]b ##vso\[c]'" in shop.output
    assert r"unmapped value 'a ##\[error]b" in shop.output
    assert "##[error" not in shop.output
