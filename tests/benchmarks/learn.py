"""python -m tests.benchmarks.learn

The dbt calls that `learn` makes, and what its queries cost against DuckDB's own SUMMARIZE.
"""

import sys
import tempfile

from tests.benchmarks.guards import TODAY, events
from tests.benchmarks.measure import Usage, compare, least, measure
from tests.support import BIN, DbtProject

SUMMARIZE = "import duckdb; duckdb.connect('shop.duckdb').sql('summarize t0').fetchall()"
OWN_MEMORY = """
import atexit, resource
from failloud.cli import main
atexit.register(lambda: open('memory', 'w').write(str(resource.getrusage(0).ru_maxrss // 1024)))
main()
"""


def shop(folder, tables, query):
    names = ", ".join(f"{{name: t{n}}}" for n in range(tables))
    project = DbtProject(folder, {"models/s.yml": f"sources: [{{name: main, tables: [{names}]}}]"})
    project.write({"counting-dbt": f'#!/bin/sh\necho >> calls\nexec "{BIN}/dbt" "$@"\n'})
    (project.root / "counting-dbt").chmod(0o755)
    project.load(";".join(f"create table t{n} as {query}" for n in range(tables)))
    project.install_package()
    return project


def learn(project):
    options = ("--select", "source:*", "--as-of", TODAY, "--dry-run", "--dbt", "./counting-dbt")
    return measure(sys.executable, "-c", OWN_MEMORY, "learn", *options, cwd=project.root)


def calls():
    more = ", ".join(f"hash(moment, {n}) % 1000 as extra_{n}_count" for n in range(21))
    with tempfile.TemporaryDirectory() as folder:
        project = shop(folder, 20, f"select *, {more} from ({events(5_000)})")
        usage = learn(project)
        print(f"20 sources of 30 columns: {len(project.read('calls'))} dbt calls, {usage}")


def cost():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        sizes = [shop(first, 1, events(10_000_000)), shop(second, 1, events(5_000))]
        runs = [lambda project=project: learn(project) for project in sizes]
        runs += [lambda p=p: measure(sys.executable, "-c", SUMMARIZE, cwd=p.root) for p in sizes]
        large, small, theirs, idle = least(2, *runs)
        ours = Usage(large.seconds - small.seconds, large.megabytes)
        baseline = Usage(theirs.seconds - idle.seconds, theirs.megabytes)
        compare("`learn`, 10,000,000 rows / SUMMARIZE", ours, baseline, 3)
        print("Python's own MB, large and small:", *(each.read("memory") for each in sizes))


if __name__ == "__main__":
    calls()
    cost()
