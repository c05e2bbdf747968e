"""The drill's verdicts, against really damaging a copy of the database and building it.

A seeded sample runs by default. FAILLOUD_EVERY_FAULT=1 runs all of them.
"""

import os
import random
import shutil
from collections import Counter

import pytest

from tests.drill.projects import DEMO_DAY, HIRE_DAY
from tests.support import DbtProject

SOURCES = {
    "hire.trips": ("main.trips", f"started_at::date = '{HIRE_DAY}'"),
    "hire.stations": ("main.stations", "station_id >= 108"),
    "checkout.orders": ("raw.orders", "order_id >= 9864"),
    "shipping.shipments": ("raw.shipments", f"shipped_at::date = '{DEMO_DAY}'"),
    "billing.payments": ("raw.payments", f"captured_at::date = '{DEMO_DAY}'"),
    "raw_shop.orders": ("raw.shop_orders", f"ordered_at::date = '{DEMO_DAY}'"),
}
"""Each source's table, and its newest rows: the last day's, or the tenth with the highest keys."""
EPHEMERAL = {"paid_trips"}


def damage(shop, drill):
    table, newest = SOURCES[drill["relation"]]
    columns = [name for name, *_ in shop.sql(f"describe {table}")]
    field, other = drill["field"], drill.get("other_field")
    if other:
        assert columns.index(other) == columns.index(field) + 1
    statement = {
        "new-value": f"update {table} set {field} = 'never seen'",
        "zeroed": f"update {table} set {field} = 0",
        "nulled": f"update {table} set {field} = null",
        "scaled": f"update {table} set {field} = {field} / 100",
        "swapped": f"update {table} set {field} = {other}, {other} = {field}",
        "duplicated": f"insert into {table} select * from {table}",
        "missing": f"delete from {table}",
    }[drill["fault"]]
    [(damaged,)] = shop.sql(f"{statement} where {newest}")
    assert damaged


def contents(shop):
    models = {file.stem for file in shop.root.glob("models/**/*.sql")} - EPHEMERAL
    return {model: Counter(shop.sql(f"from main.{model}")) for model in models}


def nodes(shop, *statuses):
    return {name for name, result in shop.results().items() if result["status"] in statuses}


def really(shop, healthy, warned_before):
    """The outcome, who gives it, and the models that change."""
    shop.dbt("build", "--full-refresh")
    failed, warned = nodes(shop, "fail", "error"), nodes(shop, "warn") - warned_before
    if nodes(shop, "skipped"):
        # A build stops at the first failure, and the drill names every test that would notice.
        assert failed
        shop.dbt("run", "--full-refresh")
        failed |= nodes(shop, "error")
        shop.dbt("test")
        failed |= nodes(shop, "fail", "error")
    changes = {model for model, rows in contents(shop).items() if rows != healthy[model]}
    outcome = "caught" if failed else "warned" if warned else "missed" if changes else "harmless"
    return outcome, failed or warned, changes


def sample(drills):
    """One of each outcome."""
    if os.environ.get("FAILLOUD_EVERY_FAULT"):
        return drills
    shuffled = random.Random(17).sample(drills, len(drills))
    return list({drill["outcome"]: drill for drill in shuffled}.values())


@pytest.mark.parametrize("name", ["demo", "hire"])
def test_each_verdict_is_that_of_a_build_on_damaged_data(name, request, tmp_path):
    shop, report = request.getfixturevalue(name)
    assert {drill["outcome"] for drill in report["drills"]} >= {"caught", "missed"}
    healthy, warned_before = contents(shop), nodes(shop, "warn")
    copy = DbtProject(tmp_path)
    shutil.copytree(shop.root, copy.root, symlinks=True, dirs_exist_ok=True)
    said, found = {}, {}
    for drill in sample(report["drills"]):
        shutil.copy(shop.root / "shop.duckdb", copy.root)
        damage(copy, drill)
        key = drill["relation"], drill["field"], drill["fault"]
        said[key] = drill["outcome"], set(drill["by"]), set(drill["changes"])
        found[key] = really(copy, healthy, warned_before)
    assert said == found


def test_the_second_project_meets_every_fault_and_outcome(hire):
    drills = hire[1]["drills"]
    assert len({drill["fault"] for drill in drills}) == 7
    assert {drill["outcome"] for drill in drills} == {"caught", "warned", "missed", "harmless"}
    by = {name for drill in drills for name in drill["by"]}
    assert by >= {"gears", "each_day_earns", "known_channel", "known_station"}
