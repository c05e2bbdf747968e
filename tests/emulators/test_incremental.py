"""The incremental guard, through the Snowflake and BigQuery adapters."""

import pytest

from tests.package.test_incremental import INCREMENTAL, SET_UP, STOPPED, model

NAMES = ["gains", "loses", "opted_out", "respelt"]


@pytest.fixture(scope="module")
def runs(emulated):
    """The results of a second run, and of a third with the SQL changed."""
    project = emulated({"dbt_project.yml": SET_UP})

    def build(version):
        for name in NAMES:
            config, *sql = INCREMENTAL[name]
            # fakesnow cannot make dbt's temporary view. BigQuery's adapter ignores this.
            config = f"tmp_relation_type='transient', {config}"
            project.write({f"models/{name}.sql": model(sql[version], config)})
        project.dbt("build")
        counts = {name: project.sql(f"select count(*) from shop.pub.{name}") for name in NAMES}
        return project.results(), {name: int(rows[0][0]) for name, rows in counts.items()}

    return [build(version) for version in (0, 0, 1)][1:]


@pytest.mark.parametrize("name", NAMES)
def test_it_stops_only_a_model_whose_columns_changed(runs, name):
    (again, rows_before), (changed, rows_after) = runs
    assert (again[name]["status"], rows_before[name]) == ("success", 2), again[name]["message"]
    if name in STOPPED:
        assert STOPPED[name].lower() in changed[name]["message"].lower()
    assert rows_after[name] == (2 if name in STOPPED else 3), changed[name]["message"]
