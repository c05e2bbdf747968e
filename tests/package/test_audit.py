"""The audit as an operation, a test and a model, through real dbt."""

import json

import pytest

from tests.support import CHECKOUT, DbtProject, run

AWKWARD = "it's {{ 7*7 }} \\ $$ ; -- é"
PROFILE = """
    shop:
      target: dev
      outputs:
        dev:
          type: duckdb
          path: shop.duckdb
          threads: 4
          plugins: [{module: failloud.dbt_plugin}]
    """
OPTED_IN = """
    name: shop
    profile: shop
    models: {failloud: {failloud_findings: {+enabled: true}}}
    """
FILES = {
    "models/clean/orders.sql": "select cast(random() as varchar) as status",
    "models/clean/orders.yml": """
        models:
          - name: orders
            columns:
              - name: status
                data_tests:
                  - accepted_values:
                      arguments: {values: [placed, paid, returned]}
        """,
    "models/stages.sql": """
        select case status
            when 'placed' then 'open'
            when 'paid' then 'closed'
            when {% raw %}'AWKWARD'{% endraw %} then 'odd'
            else 'open'
        end as stage
        from {{ ref('orders') }}
        """.replace("AWKWARD", AWKWARD.replace("'", "''")),
    "tests/audit.sql": "{{ failloud.audit_test() }}",
}


@pytest.fixture
def shop(tmp_path):
    return DbtProject(tmp_path / "the shop's", FILES | {"profiles.yml": PROFILE})


def test_the_operation_prints_what_the_command_prints(shop):
    result = shop.dbt("run-operation", "failloud.audit", "--args", "{strict: true, all: true}")
    assert result.status == 1
    assert shop.failloud("audit", "--strict", "--all").stdout in result.output
    assert "failloud: the audit found 1 error" in result.output


def test_the_tests_fail_on_findings_and_the_model_holds_them(shop):
    shop.write(
        {
            "dbt_project.yml": OPTED_IN,
            "tests/picky.sql": "{{ failloud.audit_test(fail_on='warning') }}",
            "tests/clean.sql": "{{ failloud.audit_test(paths='models/clean') }}",
            "tests/no_path.sql": "{{ failloud.audit_test(paths=['gone']) }}",
            "tests/bad_paths.sql": "{{ failloud.audit_test(paths=3) }}",
            "tests/bad_level.sql": "{{ failloud.audit_test(fail_on='never') }}",
            "tests/bad_switch.sql": "{{ failloud.audit_test(strict='maybe') }}",
        }
    )
    result = shop.dbt("build", "--select", "tag:failloud", "failloud_findings")
    results, findings = shop.results(), shop.findings("audit")

    assert shop.failloud("audit").stdout in result.output
    assert (results["audit"]["status"], results["audit"]["failures"]) == ("fail", 1)
    assert results["picky"]["failures"] == len(findings) > 1
    assert results["clean"]["status"] == "pass"
    for test, complaint in {
        "no_path": "gone does not exist",
        "bad_paths": "paths must be a path or a list of paths, not 3",
        "bad_level": "fail_on must be one of error, warning, note, not 'never'",
        "bad_switch": "strict must be true or false, not 'maybe'",
    }.items():
        assert results[test]["status"] == "error"
        assert f"the audit could not run: {complaint}" in results[test]["message"]
    assert "Traceback" not in result.output

    rows = shop.sql("select to_json(finding) from failloud_findings as finding")
    assert [json.loads(row) for (row,) in rows] == findings
    assert any(AWKWARD in finding["details"].get("values", ()) for finding in findings)


@pytest.mark.parametrize(
    ("settings", "dialect"), [({}, "duckdb"), ({"failloud.yml": "dialect: postgres"}, "postgres")]
)
def test_from_another_folder_it_reads_the_baseline_and_settings(shop, tmp_path, settings, dialect):
    shop.write(settings)
    shop.failloud("audit", "--write-baseline")
    (shop.root / "profiles.yml").rename(tmp_path / "profiles.yml")
    (shop.root / "dbt_packages").mkdir()
    (shop.root / "dbt_packages/failloud").symlink_to(CHECKOUT)

    arguments = ("run-operation", "failloud.audit", "--project-dir", shop.root.name)
    result = run("dbt", *arguments, cwd=tmp_path)
    assert result.status == 0, result.output
    assert f"as {dialect} SQL.\nThe baseline accepts" in result.output


def test_without_the_plugin_each_says_how_to_turn_it_on(project):
    project.write(
        {
            "dbt_project.yml": OPTED_IN,
            "tests/audit.sql": "{{ failloud.audit_test() }}",
            "models/operation.sql": "{{ failloud.audit() }} select 1 as id",
            "models/other_adapter.sql": """
                {% if execute %}{% do target.update(type='postgres') %}{% endif %}
                {{ failloud.audit_findings() }}
                """,
        }
    )
    assert project.dbt("parse").status == 0
    assert project.dbt("build", "--exclude", "other_adapter").status == 1
    for name in ("audit", "failloud_findings", "operation"):
        assert (
            "add `plugins: [{module: failloud.dbt_plugin}]`" in project.results()[name]["message"]
        )

    result = project.dbt("run", "--select", "other_adapter")
    assert result.status == 1
    assert "on postgres run the command `failloud audit`" in result.output


def test_the_model_is_off_until_a_project_opts_in(project):
    project.write({"models/orders.sql": "select 1 as id"})
    assert project.dbt("--warn-error", "build").status == 0
    assert set(project.results()) == {"orders", "failloud-on-run-end-0"}
