"""What the console says after a run. One build holds every case, because dbt calls are slow."""

import json
import re
import textwrap

import pytest

ORIGIN = "contract='contracts/orders.yml', owner='checkout, #checkout'"


def check(rules, relation="source('shop', 'orders')", origin=ORIGIN):
    return f"{{{{ failloud.check({relation}, [{rules}], {origin}) }}}}"


FILES = {
    "models/sources.yml": """
        sources:
          - name: shop
            schema: main
            tables:
              - name: dropped
              - name: orders
                data_tests:
                  - failloud.required:
                      name: filtered_missing
                      arguments: {column_name: gone, contract: contracts/orders.yml, owner: ops}
                      config: {where: id > 0}
                  - failloud.one_of:
                      name: generic
                      arguments: {column_name: status, values: [paid], owner: ops}
                      config: {tags: [finance]}
        """,
    "models/silver.sql": "select * from {{ source('shop', 'orders') }}",
    "models/inline.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
    "tests/new_value.sql": check("failloud.one_of('status', ['paid'], key='semantics.status')"),
    "tests/many_values.sql": check("failloud.max('id', 1), failloud.required('id')"),
    "tests/warns.sql": "{{ config(severity='warn', tags=['finance'], meta={'a': 1}) }}"
    + check("failloud.required('note', tolerate='1%', where='id > 10')", origin=""),
    "tests/private.sql": check("failloud.pattern('email', 'x', pii=true)"),
    "tests/odd_text.sql": check("failloud.one_of('note', ['fine'])"),
    "tests/orphans.sql": check(
        "failloud.references('id', source('shop', 'orders'), 'id', where='true'),"
        "failloud.references('id', source('shop', 'orders'), 'zero')",
        relation="ref('inline')",
    ),
    "tests/missing.sql": check(
        "failloud.required('ID'), failloud.required('value'), failloud.min('current_date', 1),"
        "failloud.unique_key(['id', 'checked'], key='primary_key')"
    ),
    "tests/inline_missing.sql": check("failloud.required('gone')", relation="ref('inline')"),
    "tests/no_table.sql": check("failloud.required('id')", relation="source('shop', 'dropped')"),
    "tests/passes.sql": check("failloud.min('zero', -987654)"),
    "tests/bad_bound.sql": check("failloud.min('id', 'soon')"),
    "tests/bad_length.sql": check("failloud.min_length('id', -1)"),
    "tests/bad_tolerate.sql": check("failloud.required('id', tolerate='150%')"),
    "tests/no_values.sql": check("failloud.one_of('id', [])"),
    "tests/no_rules.sql": check(""),
    "tests/not_ours.sql": "select 1 as id",
}

ORDERS = r"""
    create table orders as
    select
        id,
        0 as zero,
        case when id <= 340 then 'awaiting_stock' when id <= 342 then 'lost' else 'paid' end
            as status,
        'ann' || '@example.com' as email,
        [e'a\nb' || chr(27) || '[2J', repeat('x', 5000), '', 'null', '010'][id] as note
    from range(1, 401) as ids (id)
    """


@pytest.fixture(scope="module")
def shop(warehouse):
    project = warehouse(FILES)
    project.load(ORDERS)
    project.build = project.dbt("build", "--store-failures")
    return project


def message(shop, test):
    """The one paragraph of the printout that is about a test."""
    [paragraph] = [
        paragraph
        for paragraph in shop.build.stdout.split("\n\n")
        if f"= test: {test}\n" in paragraph
    ]
    return paragraph


def test_a_failure_gives_value_count_clause_owner_and_remedy(shop):
    assert message(shop, "new_value") == textwrap.dedent("""\
        error[one_of]: status must be one of 'paid'
          342 rows of shop.orders break this rule:
            340  'awaiting_stock'
              2  'lost'
          = contract: contracts/orders.yml, at semantics.status
          = owner: checkout, #checkout
          = test: new_value
          = help: if the data is wrong, ask the owner to fix it.
                  If it is right, handle each new value in the models downstream,
                  then add it to the contract and run `failloud generate`.""")


@pytest.mark.parametrize("test", ["new_value", "generic"])
def test_dbt_counts_rows_not_values(shop, test):
    result = shop.results()[test]
    assert (result["status"], result["failures"]) == ("fail", 342)


def test_a_failure_stops_models_downstream(shop):
    assert shop.build.status == 1
    assert shop.results()["silver"]["status"] == "skipped"


def test_only_the_top_values_are_listed(shop):
    assert "394  in 394 more values" in message(shop, "many_values")


def test_a_warning_without_a_contract_prints_no_key(shop):
    assert message(shop, "warns").splitlines()[:3] == [
        "warning[required]: note must not be NULL, where id > 10",
        "  390 rows of shop.orders break this rule, more than the 1% tolerated",
        "  = test: warns",
    ]


def test_the_users_config_is_kept_beside_the_tag(shop):
    nodes = json.loads(shop.read("target/manifest.json"))["nodes"].values()
    nodes = {node["name"]: node for node in nodes}
    assert set(nodes["warns"]["tags"]) == set(nodes["generic"]["tags"]) == {"failloud", "finance"}
    assert nodes["warns"]["config"]["meta"] == {"a": 1}


def test_pii_shows_and_stores_counts_only(shop):
    assert "400 rows of shop.orders break this rule (values hidden)" in message(shop, "private")
    assert "ann@" not in shop.build.output + shop.read("logs/dbt.log")
    assert shop.sql("select value, row_count from main_dbt_test__audit.private") == [(None, 400)]


def test_odd_values_take_one_short_line_each(shop):
    assert [line.strip() for line in message(shop, "odd_text").splitlines()[2:7]] == [
        "1  ''",
        "1  '010'",
        r"1  'a\nb\u001b[2J'",
        "1  'null'",
        f"1  '{'x' * 80}...'",
    ]


def test_a_reference_is_blamed_on_the_checked_relation(shop):
    assert message(shop, "orphans").splitlines()[:2] == [
        "error[references]: id must exist in orders.zero",
        "  1 row of inline breaks this rule:",
    ]


def test_stored_failures_are_the_printed_rows(shop):
    assert shop.sql(
        "select rule, field, value, row_count from main_dbt_test__audit.new_value order by value"
    ) == [("one_of", "status", "awaiting_stock", 340), ("one_of", "status", "lost", 2)]


def test_every_missing_column_is_named_even_if_it_reads_as_something_else(shop):
    assert message(shop, "missing").splitlines()[:4] == [
        "error[missing-column]: shop.orders has no column value, current_date, checked",
        "  it has id, zero, status, email, note",
        "  = contract: contracts/orders.yml, at fields.value, fields.current_date, primary_key",
        "  = owner: checkout, #checkout",
    ]


@pytest.mark.parametrize(
    ("test", "relation"), [("filtered_missing", "shop.orders"), ("inline_missing", "inline")]
)
def test_a_column_missing_from_a_subquery_is_named(shop, test, relation):
    assert f"{relation} has no column gone" in message(shop, test)


def test_a_missing_table_names_its_owner_and_does_not_break_the_hook(shop):
    assert "the rules for shop.dropped could not run" in message(shop, "no_table")
    assert "checkout, #checkout" in message(shop, "no_table")
    assert re.search(r"OK hook: failloud|Finished .* hook +failloud", shop.build.stdout)


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        ("bad_bound", "must be an ISO date or timestamp, such as 2024-01-31, not 'soon'"),
        ("bad_length", "the min_length of id must be a whole number, not '-1'"),
        ("bad_tolerate", "tolerate takes a number of rows"),
        ("no_values", "one_of needs a list of values for id"),
        ("no_rules", "check takes a list of rules"),
    ],
)
def test_a_bad_argument_is_an_error_that_says_so(shop, test, complaint):
    result = shop.results()[test]
    assert result["status"] == "error"
    assert complaint in result["message"]


def test_other_tests_are_left_alone(shop):
    assert shop.results()["not_ours"]["status"] == "fail"
    assert "= test: not_ours" not in shop.build.stdout


def test_a_passing_test_is_queried_once_and_reads_only_its_column(shop, engine):
    assert shop.results()["passes"]["status"] == "pass"
    column = "`zero`" if engine == "spark" else '"zero"'
    lines = shop.read("logs/dbt.log").splitlines()
    sent = "\n".join(line for line in lines if "-- failloud check: " not in line)
    assert sent.count(f"checked.{column} < -987654") == 1
    assert "select *" not in shop.read("target/compiled/shop/tests/passes.sql")


def test_dbt_has_nothing_to_deprecate(shop):
    assert "deprecat" not in shop.build.output.lower()
