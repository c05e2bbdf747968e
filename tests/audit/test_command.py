import pytest

FILES = {
    "contracts/orders.yml": "owner: checkout\nsemantics: {status: One of placed|paid|lost|held.}",
    "models/sources.yml": "sources: [{name: shop, tables: [{name: orders}]}]",
}


@pytest.mark.parametrize(
    "arms",
    [
        "o.status when 'placed' then 'open'\nwhen 'paid' then 'done'",
        "when o.status = 'placed' then 'open'\nwhen status in ('paid') then 'done'",
    ],
)
def test_an_else_over_an_enumerated_column_is_reported_at_its_line(project, arms):
    sql = "{# two\nlines #}\nselect case %s\nelse 'lost' end from {{ source('shop', 'orders') }} o"
    project.write(FILES | {"models/states.sql": sql % arms})

    [finding] = project.findings("audit")

    assert (finding["rule"], finding["severity"]) == ("silent-else", "error")
    assert (finding["path"], finding["line"]) == ("models/states.sql", 5)
    assert finding["details"]["values"] == ["lost", "held"]
    text = project.failloud("audit")
    assert text.status == 1
    assert "^^^^^^^^^^^ takes 'lost' and 'held'" in text.stdout
    assert "declared at contracts/orders.yml:2 (checkout)" in text.stdout

    project.write({"models/states.sql": "-- moved\n" + sql % arms})
    [moved] = project.findings("audit")
    assert (moved["line"], moved["fingerprint"]) == (6, finding["fingerprint"])


def test_unreadable_sql_is_reported_and_can_fail_the_run(project):
    project.write({"models/broken.sql": "select\ncase when then else 'x' end"})
    [finding] = project.findings("audit")
    assert (finding["rule"], finding["severity"], finding["line"]) == ("not-analysed", "warning", 2)
    assert project.failloud("audit").status == 0
    assert project.failloud("audit", "--fail-on", "warning").status == 1


def test_a_path_that_does_not_exist_is_exit_2(project):
    result = project.failloud("audit", "models/nope.sql")
    assert (result.status, result.stdout) == (2, "")
    assert "models/nope.sql does not exist" in result.stderr


def test_the_report_says_when_it_assumed_the_dialect(project):
    project.write({"models/a.sql": "select 1"})
    summary = project.failloud("audit", "--format", "json").json["summary"]
    assert (summary["dialect"], summary["dialect_assumed"]) == ("duckdb", False)

    (project.root / "profiles.yml").unlink()
    assert project.failloud("audit", "--format", "json").json["summary"]["dialect_assumed"]
    assert "assumed" in project.failloud("audit").output


@pytest.mark.parametrize("line", ["{silent-els: error}", "{silent-else: loud}"])
def test_a_mistake_in_the_severities_is_exit_2(project, line):
    project.write({"failloud.yml": f"style: singular\nseverities: {line}"})
    result = project.failloud("audit")
    assert result.status == 2
    assert "failloud.yml:2" in result.stderr


def test_brackets_too_deep_for_the_compiled_parser_are_no_crash(project):
    deep = "(select * from " * 60_000 + "t" + ")" * 60_000
    sql = f"select case status when 'paid' then {deep} else 'x' end from t"
    traced = f"select case status when 'paid' then 'a' when 'x' then 'b' else 'x' end from {deep}"
    project.write({"models/nested.sql": sql, "models/traced.sql": traced})
    messages = [found["message"] for found in project.findings("audit")]
    assert sum("nested too deeply" in message for message in messages) == 1
