"""What dbt would read is read, or said to be unread."""

import pytest

from tests.support import DbtProject

ELSE = "select case mode when 'air' then 'a' when 'sea' then 's' else 'r' end as m from {}"
CONTRACT = "source: raw.legs\nfields: {mode: {constraints: {allowed_values: [air, sea, road]}}}"
SOURCES = "sources: [{name: raw, tables: [{name: legs}]}]"
RAW = "{{ source('raw', 'legs') }}"


def found(project, *arguments):
    return [(f["rule"], f["path"]) for f in project.findings(*arguments or ["audit"])]


@pytest.mark.parametrize("suffix", ["j2", "jinja", "jinja2"])
@pytest.mark.parametrize(("flag", "rule"), [("true", "silent-else"), ("false", "not-analysed")])
def test_a_jinja_suffix_is_read_with_dbts_flag_and_named_without(project, suffix, flag, rule):
    project.write(
        {
            "dbt_project.yml": f"name: shop\nflags: {{allow_jinja_file_extensions: {flag}}}",
            "models/a.sql": "select 1",
            f"models/b.sql.{suffix}": ELSE.format("t"),
        }
    )
    assert found(project) == [(rule, f"models/b.sql.{suffix}")]


@pytest.mark.parametrize(
    "jinja",
    [
        "{{ env_var('UNSET') }}",
        "{{ env_var('TOKEN', 'models') }}",
        "{{ env_var('TOKEN')[0] }}",
        "{{ ''.__class__.__mro__ }}",
        "{{ '{0.__class__}'.format('') }}",
        "{{ 'a'.center(10000000000) }}",
        "{{ 'a' * 10000000000 }}",
        "{% for _ in range(9) %}models{% endfor %}",
        "{{ broken",
    ],
)
def test_a_path_that_cannot_be_known_is_refused_and_prints_no_secret(project, monkeypatch, jinja):
    monkeypatch.setenv("TOKEN", "hunter2")
    config = f'name: shop\nmodel-paths: ["{jinja}"]'
    project.write({"dbt_project.yml": config, "models/a.sql": "select 1"})
    result = project.failloud("audit")
    assert result.status == 2
    assert "dbt_project.yml:2" in result.stderr
    assert "hunter2" not in result.output

    project.write({"dbt_project.yml": config.replace("model-", "macro-")})
    assert found(project) == [("not-analysed", "dbt_project.yml")]


@pytest.mark.parametrize(
    "files",
    [
        {"modles/a.sql": "select 1", "macros/m.sql": "{% macro m() %}{% endmacro %}"},
        {"models/a.sql": "select 1", ".dbtignore": "*.sql"},
        {"models/a.sql": "select 1", "failloud.yml": "exclude: [models]"},
    ],
)
def test_an_audit_that_read_no_model_fails(project, files):
    project.write(files)
    result = project.failloud("audit", "--write-baseline")
    assert result.status == 1
    assert "no model was read in models" in result.output


IN_YAML = {"snapshots/s.yml": "snapshots: [{name: past, relation: \"source('raw', 'legs')\"}]"}
IN_ONE_FILE = {
    "snapshots/s.sql": "{% snapshot other %} select 1 {% endsnapshot %}\n"
    "{% snapshot past %}{{ config(unique_key='id') }}\nselect * from " + RAW + "{% endsnapshot %}"
}


@pytest.mark.parametrize("snapshot", [IN_YAML, IN_ONE_FILE])
def test_values_pass_through_a_snapshot_with_no_sql_file_of_its_own(project, snapshot):
    project.write(snapshot)
    project.write(
        {
            "contracts/legs.yml": CONTRACT,
            "models/sources.yml": SOURCES,
            "models/fees.sql": ELSE.format("{{ ref('past') }}"),
        }
    )
    [finding] = project.findings("audit")
    assert finding["details"]["values"] == ["road"]

    project.failloud("generate")
    commit(project)
    project.write({"contracts/legs.yml": CONTRACT.replace("road", "road, rail")})
    assert ("silent-else", "models/fees.sql") in found(project, "review", "--base", "main")


def commit(repository):
    if not (repository.root / ".git").exists():
        repository.git("init", "-qb", "main")
    repository.git("add", "-A")
    repository.git("commit", "-qm", "files")


@pytest.fixture
def module(project, tmp_path):
    """The project's contracts, as a submodule."""
    producer = DbtProject(tmp_path / "producer")
    for file in producer.root.iterdir():
        file.unlink()
    producer.write({"legs.yml": CONTRACT})
    commit(producer)
    project.write({"models/sources.yml": SOURCES, "models/a.sql": f"select * from {RAW}"})
    commit(project)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", producer.root, "contracts")
    project.failloud("generate")
    assert found(project, "diff", "--base", "main") == [("contract-added", "contracts/legs.yml")]
    commit(project)
    project.git("config", "diff.ignoreSubmodules", "all")
    producer.root = project.root / "contracts"
    return producer


def test_a_submodule_is_compared_file_by_file(project, module):
    module.write({"legs.yml": CONTRACT.replace(", road", "")})
    removed = ("value-removed", "contracts/legs.yml")
    assert removed in found(project, "review", "--base", "main")
    commit(module)
    assert found(project, "diff", "--base", "main") == [removed]

    project.git("add", "contracts")
    project.git("submodule", "deinit", "-f", "contracts")
    for command in ("review", "diff"):
        result = project.failloud(command, "--base", "main")
        assert result.status == 2
        assert "submodule contracts" in result.stderr


def test_a_submodule_that_is_not_checked_out_is_named(project, module):
    project.git("submodule", "deinit", "-f", "contracts")
    assert found(project) == [("not-analysed", "contracts")]
    assert ("not-analysed", "contracts") in found(project, "review", "--base", "main")
