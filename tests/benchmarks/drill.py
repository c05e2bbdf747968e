"""python -m tests.benchmarks.drill

`drill` against a `dbt build` of the affected nodes for each fault, and against itself on ten times
the sources.
"""

import json
import tempfile
from statistics import mean

import yaml

from tests.benchmarks.measure import Usage, compare, measure
from tests.support import BIN, DbtProject

ROWS = """
select n as id, n % 500 as customer_id, 'status ' || n % 4 as status, 'shop ' || n % 3 as channel,
    (hash(n) % 10000)::int as amount, (hash(n, 1) % 900 / 7)::double as fee,
    (n % 9)::decimal as tip, timestamp '2026-01-01' + to_minutes(n * 4) as created_at
from range(20000) as numbers(n)
"""
MODELS = {
    "staged": ("view", "select * from {{ source('main', 'rows_N') }}"),
    "mapped": (
        "table",
        "select id, customer_id, created_at, amount + fee as total, channel,"
        " case when status = 'status 1' then 'open' else 'closed' end as state"
        " from {{ ref('staged_N') }}",
    ),
    "customers": (
        "table",
        "select customer_id, sum(total) as spent from {{ ref('mapped_N') }} group by 1",
    ),
    "joined": (
        "incremental",
        "select m.id, m.state, m.total / c.spent as share"
        " from {{ ref('mapped_N') }} as m join {{ ref('customers_N') }} as c using (customer_id)",
    ),
    "daily": (
        "table",
        "select created_at::date as day, channel, sum(total) as total"
        " from {{ ref('mapped_N') }} group by 1, 2",
    ),
    "states": ("view", "select state, count(*) as n from {{ ref('joined_N') }} group by 1"),
}
KEYS = {"staged": "id", "mapped": "id", "customers": "customer_id", "joined": "id"}


def shop(folder, sources):
    project, described = DbtProject(folder), []
    for n in range(sources):
        for name, (kind, sql) in MODELS.items():
            text = f"{{{{ config(materialized='{kind}') }}}} " + sql.replace("_N", f"_{n}")
            project.write({f"models/{name}_{n}.sql": text})
        for name, key in KEYS.items():
            column = {"name": key, "data_tests": ["unique", "not_null"]}
            described.append({"name": f"{name}_{n}", "columns": [column]})
        project.load(f"create table rows_{n} as {ROWS}")
    source = {"name": "main", "tables": [{"name": f"rows_{n}"} for n in range(sources)]}
    project.write({"models/all.yml": yaml.safe_dump({"sources": [source], "models": described})})
    project.install_package()
    return project


def drill(project):
    command = f"'{BIN}/failloud' drill --dbt '{BIN}/dbt' --format json > drilled.json"
    usage = measure("sh", "-c", command, cwd=project.root)
    drills = json.loads(project.read("drilled.json"))["drills"]
    assert all(each["outcome"] != "not-tried" for each in drills)
    return usage, len(drills)


def build(project, source):
    selector = f"source:main.rows_{source}+"
    return measure(BIN / "dbt", "build", "--full-refresh", "-s", selector, cwd=project.root)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        small = shop(first, 5)
        ours, faults = drill(small)
        build(small, 0)  # the builds that count have a parsed project
        sample = [build(small, source) for source in range(5)]
        builds = Usage(faults * mean(each.seconds for each in sample), max(sample).megabytes)
        compare(f"{faults} faults, 30 models / a `dbt build` for each", ours, builds, 0.1)
        compare("50 sources and 300 models / 5 and 30", drill(shop(second, 50))[0], ours, 12)
