"""One project with a source for each hard case, drilled once."""

import pytest

from failloud.cli.options import open_project
from failloud.drill.run import drill_project
from failloud.warehouse import Dbt

pytestmark = pytest.mark.needs("long_commands")

ROWS = """
select n as id, ['paid', 'sent'][n % 2 + 1] as status, cast(n + 100 as double) / 7 as amount,
    timestamp '2026-03-01 12:00:00' + to_days(cast(n // 10 as integer)) as created_at
from range(100) as numbers(n)
"""
TABLE = "{{ config(materialized='table') }}\n"
LOUD = (
    "select id, cast(case when status in ('paid', 'sent') then '1' else status end as int) as code"
)
MODELS = {
    "qualified": "select plain.id, {{ source('raw', 'plain') }}.status"
    " from {{ source('raw', 'plain') }} limit 1000 -- the end",
    "hidden": "{{ config(materialized='ephemeral') }} select * from {{ ref('qualified') }} source",
    "counted": TABLE + "with plain as (select * from {{ ref('hidden') }})"
    " select status, count(*) as n from plain group by 1",
    "growing": "{{ config(materialized='incremental', post_hook='{{ wipe() }}') }}"
    " select id, amount from {{ source('raw', 'stale') }} {{ 'where false' if is_incremental() }}",
    "loud_table": TABLE + LOUD + " from {{ source('raw', 'raising') }}",
    "loud_view": LOUD + " from {{ source('raw', 'viewed') }}",
    "ids": TABLE
    + "select a.id from {{ ref('loud_view') }} a join {{ ref('loud_view') }} b using (id)",
    "lottery": "select id, random() as luck from {{ source('raw', 'chancy') }}",
    "stamped": "select id, now() as seen from {{ source('raw', 'timed') }}",
    "asking": "{% set rows = run_query('select count(*) from ' ~ source('raw', 'asked')) %}"
    " select {{ rows[0][0] if execute }} as n",
    "writing": "{{ wipe() }} select id from {{ source('raw', 'written') }}",
    "uncompilable": "{% do run_query('select * from nowhere') %}"
    " select id from {{ source('raw', 'lost') }}",
    "wrong": "select nothing from {{ source('raw', 'misread') }}",
    "keyed": TABLE + "select id from {{ source('raw', 'bound') }}",
    "lookup": "select * from {{ source('raw', 'undated') }}",
    "unread": "select * from {{ source('raw', 'absent') }}",
}
DATED = "plain stale raising viewed chancy timed asked written lost misread bound".split()
PROPERTIES = """
sources:
  - name: raw
    schema: "{{ target.schema }}"
    tables: [TABLES, {name: undated}, {name: absent}]
models:
  - name: qualified
    columns:
      - name: id
        data_tests:
          - unique: {name: few_repeats, config: {error_if: ">10"}}
          - not_null: {name: old_ids, config: {where: "status = 'old'"}}
      - name: status
        data_tests:
          - unique: {name: never_passed}
          - not_null: {name: has_status}
  - name: stamped
    columns: [{name: id, data_tests: [{not_null: {name: stamped_id}}]}]
  - name: lookup
    columns: [{name: id, data_tests: [{not_null: {name: a_tenth, config: {error_if: "= 10"}}}]}]
  - name: keyed
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: bigint, constraints: [{type: primary_key}]}]
unit_tests:
  - name: counts_nothing
    model: lookup
    given: [{input: "source('raw', 'undated')", rows: []}]
    expect: {rows: [{id: 1}]}
exposures:
  - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["ref('counted')"]}
""".replace("TABLES", ", ".join(f"{{name: {name}}}" for name in DATED))
WIPE = """
{% macro wipe() %}
{% do run_query('delete from ' ~ target.schema ~ '.written; commit') if execute %}
{% endmacro %}
"""


@pytest.fixture(scope="module")
def shop(warehouse):
    files = {f"models/{name}.sql": sql for name, sql in MODELS.items()}
    project = warehouse(files | {"models/all.yml": PROPERTIES, "macros/wipe.sql": WIPE})
    project.write({"analyses/a.sql": "{{ wipe() }} select * from {{ ref('counted') }}"})
    guard = " if flags.WHICH != 'compile'" if project.is_dbt_2 else ""
    hook = f'on-run-start: ["{{{{ wipe(){guard} }}}}"]\n'
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + hook})
    tables = dict.fromkeys(DATED, ROWS) | {"undated": f"select id, status from ({ROWS})"}
    tables["growing"] = f"select id, amount from ({ROWS}) limit 1"
    project.load(";".join(f"create table {name} as {rows}" for name, rows in tables.items()))
    project.install_package()
    return project


def drill(shop, selector=None, faults=(), dry_run=False):
    dbt = Dbt(shop.root, vars={"failloud_as_of": "2026-03-11"})
    return drill_project(open_project(shop.root), dbt, selector, faults, dry_run)


@pytest.fixture(scope="module")
def drilled(shop):
    return drill(shop)


def one(drilled, table, fault, field):
    key = (table, fault, field)
    [found] = [d for d in drilled.drills if (d.relation.name, d.fault, d.field) == key]
    return found


@pytest.mark.parametrize(
    ("table", "fault", "field", "outcome", "by", "changes"),
    [
        ("plain", "new-value", "status", "missed", [], ["counted", "qualified"]),
        ("plain", "zeroed", "amount", "harmless", [], []),
        ("plain", "nulled", "id", "missed", [], ["qualified"]),
        ("plain", "nulled", "status", "caught", ["has_status"], ["counted", "qualified"]),
        ("plain", "duplicated", None, "warned", ["few_repeats"], ["counted", "qualified"]),
        ("stale", "scaled", "amount", "missed", [], ["growing"]),
        ("raising", "new-value", "status", "caught", ["loud_table"], []),
        ("viewed", "new-value", "status", "missed", [], ["loud_view"]),
        ("timed", "nulled", "id", "caught", ["stamped_id"], []),
        ("bound", "duplicated", None, "caught", ["keyed"], []),
        ("bound", "nulled", "id", "caught", ["keyed"], []),
        ("bound", "missing", None, "missed", [], ["keyed"]),
        ("undated", "nulled", "id", "caught", ["a_tenth"], ["lookup"]),
    ],
)
def test_outcome(drilled, table, fault, field, outcome, by, changes):
    found = one(drilled, table, fault, field)
    assert (found.outcome, list(found.by), list(found.changes)) == (outcome, by, changes)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ("chancy", "lottery is not deterministic"),
        ("timed", "stamped is not deterministic: it reads the clock"),
        ("asked", "asking queries the damaged data while it compiles"),
        ("written", "writing may write to the warehouse while it compiles"),
        ("lost", "uncompilable does not compile"),
        ("misread", "wrong cannot be run"),
    ],
)
def test_what_cannot_be_evaluated_is_never_harmless(drilled, table, reason):
    found = one(drilled, table, "zeroed", "amount")
    assert (found.outcome, found.reason) == ("not-tried", reason)


def test_it_reports_what_it_could_not_use(drilled):
    assert [each.name for each in drilled.already_failing] == ["never_passed"]
    assert [str(each.relation) for each in drilled.left_out] == ["raw.absent"]


def test_a_drill_has_what_a_remedy_needs(drilled):
    found = one(drilled, "plain", "new-value", "status")
    assert (found.exposures, found.family, found.time) == (("board",), "string", "created_at")
    assert found.place.path == "models/all.yml"


def test_no_hook_or_model_has_written(shop, drilled):
    assert not drill(shop, "source:raw.written", dry_run=True).left_out  # it still has rows
    assert not (shop.root / "target").exists()


def test_a_dry_run_counts_the_queries_and_shows_what_lineage_spares(shop):
    plan = drill(shop, "source:raw.plain", ["nulled"], dry_run=True)
    assert {each.field: each.changes for each in plan.drills} == {
        "id": ("qualified",),
        "status": ("counted", "qualified"),
        "amount": (),
        "created_at": (),
    }
    assert plan.queries == drill(shop, "source:raw.plain", ["nulled"]).queries


@pytest.mark.parametrize(
    ("as_of", "calendar", "first"),
    [
        ("2026-03-08", "", 60),
        ("2027-01-01", "", 90),
        ("2026-03-08", "lag: 2", 40),
        ("2026-03-08", "timezone: Pacific/Kiritimati", 50),
    ],
)
def test_the_newest_rows_are_the_last_complete_days(warehouse, as_of, calendar, first):
    project = warehouse(
        {
            "models/s.yml": "sources: [{name: raw, schema: '{{ target.schema }}',"
            " tables: [{name: t}]}]",
            "contracts/t.yml": f"dataset: raw.t\ntime: created_at\n{calendar}\n"
            "fields: {id: {required: true}}",
            "tests/that_day.sql": "select 1 as one from {{ source('raw', 't') }}"
            f" where status is null having min(id) = {first} and count(*) = 10",
        }
    )
    project.load(f"create table t as {ROWS}")
    project.install_package()
    dbt = Dbt(project.root, vars={"failloud_as_of": as_of})
    drilled = drill_project(open_project(project.root), dbt, "source:raw", ["nulled"], False)
    assert one(drilled, "t", "nulled", "status").by == ("that_day",)
