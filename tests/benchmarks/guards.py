"""python -m tests.benchmarks.guards [duckdb|postgres ...]

What a contract's daily guards cost, against one hand-written GROUP BY of the same metrics.
"""

import sys
import tempfile
from datetime import datetime
from functools import partial

from tests.benchmarks.measure import Usage, compare, least, measure
from tests.engines import running
from tests.support import BIN

TODAY, DAYS = "2026-03-31", 86
NUMBERS = [f"number_{n}" for n in range(5)]
CATEGORIES = [f"category_{n}" for n in range(3)]
FIELDS = [f"{name}: {{drift: true}}" for name in NUMBERS] + [
    f"{name}: {{type: string, drift: true}}" for name in CATEGORIES
]
CONTRACT = "time: moment\ndrift: true\nfields:\n  " + "\n  ".join(FIELDS)
ROWS = {"duckdb": 10_000_000, "postgres": 1_000_000}


def events(rows):
    """Every row lies in the days that the guards read, and today is half over."""
    numbers = (f"exp(hash(range, {n}) % 5000 / 1000) as {name}" for n, name in enumerate(NUMBERS))
    categories = (
        f"'value ' || hash(range, -{n}) % {4 + 3 * n} as {name}"
        for n, name in enumerate(CATEGORIES, 1)
    )
    seconds = f"(range * {86400 * (DAYS + 0.5)} / {rows})::bigint"
    moment = f"timestamp '{TODAY}' - interval {DAYS} days + to_seconds({seconds})"
    return f"select {moment} as moment, {', '.join([*numbers, *categories])} from range({rows})"


def by_hand():
    """Each day's count, each value's rows, and each number's NULLs, zeros, signs and size."""
    metrics = [
        f"""count({name}) as known_{name},
        count(case when {name} = 0 then 1 end) as zero_{name},
        count(case when {name} < 0 then 1 end) as negative_{name},
        avg(ln(abs(nullif({name}, 0)))) as size_{name},
        var_pop(ln(abs(nullif({name}, 0)))) as variance_{name}"""
        for name in NUMBERS
    ]
    is_impossible = " or ".join(
        f"known_{name} + zero_{name} + negative_{name} + size_{name} + variance_{name} < 0"
        for name in NUMBERS
    )
    keys = ", ".join(["cast(moment as date)", *CATEGORIES])
    return f"""select * from (
        select {keys}, count(*) as all_rows, {", ".join(metrics)}
        from {{{{ source('main', 'events') }}}}
        where moment >= date '{TODAY}' - {DAYS}
        group by {keys}
    ) as days where all_rows < 0 or {is_impossible}"""


def timed(project, test):
    """The time of the test's query, and that with dbt's compiling it, as dbt gives them."""
    clock = f"{{failloud_as_of: '{TODAY} 12:00:00'}}"
    usage = measure(BIN / "dbt", "test", "--select", test, "--vars", clock, cwd=project.root)
    [result] = project.tests()
    assert result["status"] == "pass"
    [query] = (step for step in result["timing"] if step["name"] == "execute")
    start, end = (datetime.fromisoformat(query[key]) for key in ("started_at", "completed_at"))
    times = (end - start).total_seconds(), result["execution_time"]
    return [Usage(seconds, usage.megabytes) for seconds in times]


def benchmark(engine):
    files = {
        "models/sources.yml": "sources: [{name: main, tables: [{name: events}]}]",
        "contracts/events.yml": CONTRACT,
        "tests/by_hand.sql": by_hand(),
    }
    with running(engine) as make_project, tempfile.TemporaryDirectory() as folder:
        project = make_project(folder, files)
        project.load(f"create table events as {events(ROWS[engine])}")
        assert project.findings("generate") == []
        assert project.dbt("parse").status == 0
        runs = [partial(timed, project, test) for test in ("tag:failloud", "by_hand")]
        queries, wholes = zip(*least(5, *runs), strict=True)
        compare(f"{engine}, {ROWS[engine]:,} rows, the query", *queries, 1.5)
        compare(f"{engine}, {ROWS[engine]:,} rows, with compiling", *wholes)


if __name__ == "__main__":
    for name in sys.argv[1:] or ROWS:
        benchmark(name)
