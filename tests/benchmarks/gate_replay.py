"""python -m tests.benchmarks.gate_replay FOLDER

Real tables through the gate, as one file a day. FOLDER holds NAME.parquet for each table, with the
time column `ts`, and INDEX.tsv: name, first_day, days, and the numbers and categories to watch.
"""

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import duckdb

from failloud.contract.load import read_one_contract
from failloud.gate.run import Gate

WARM_UP, FIRST_DAMAGE, DAMAGE_EVERY = 28, 33, 23
# The kind of column that each fault changes, what it becomes, and which rows stay.
FAULTS = {
    "times 100": ("numbers", "{0} * 100", "true"),
    "over 100": ("numbers", "{0} / 100", "true"),
    "zeroed": ("numbers", "{0} * 0", "true"),
    "70% NULL": ("numbers", "if(u < 0.7, null, {0})", "true"),
    "top category renamed": (
        "categories",
        "if({0} = (select mode({0}) from real), 'renamed', {0})",
        "true",
    ),
    "90% of rows lost": (None, None, "u < 0.1"),
}
SCALED_AND_ZEROED = ("times 100", "over 100", "zeroed")


def contract_of(table, folder):
    numbers = table["numbers"].split()
    fields = {name: {"drift": True} for name in numbers}
    fields |= {name: {"drift": True, "unit": "units", "default": 0} for name in numbers[:1]}
    fields |= {name: {"type": "string", "drift": True} for name in table["categories"].split()}
    path = folder / "contract.yml"
    path.write_text(json.dumps({"columns": "partial", "drift": True, "fields": fields}))
    return read_one_contract(path, None)


def deliveries(table, data, folder):
    """(day, fault, file). A day's damaged files come first, and a day with no rows has none."""
    database = duckdb.connect()
    numbers, categories = table["numbers"].split(), table["categories"].split()
    columns = [f"{c}::double as {c}" for c in numbers[:1]] + numbers[1:] + categories
    database.execute(f"""
        create table real as select ts, {", ".join(columns)},
            ts::date - date '{table["first_day"]}' as day,
            (file_row_number * 0.6180339887498949) % 1 as u
        from read_parquet('{data / table["name"]}.parquet', file_row_number = true)""")

    def written(day, changed="", kept="true"):
        path = folder / f"{day}.parquet"
        rows = f"select * exclude (day, u) {changed} from real where day = {day} and {kept}"
        database.execute(f"copy ({rows}) to '{path}'")
        return path

    for (day,) in database.execute("select distinct day from real order by day").fetchall():
        if day >= FIRST_DAMAGE and (day - FIRST_DAMAGE) % DAMAGE_EVERY == 0:
            for fault, (kind, value, kept) in FAULTS.items():
                if not kind:
                    yield day, fault, written(day, kept=kept)
                elif names := table[kind].split():
                    changed = f"replace ({value.format(names[0])} as {names[0]})"
                    yield day, fault, written(day, changed)
        yield day, None, written(day)


def replay(table, data, folder):
    """(day, fault, outcome). Nobody releases a rejected file, so it stays out of the baseline."""
    contract, first_day = contract_of(table, folder), datetime.fromisoformat(table["first_day"])
    for day, fault, path in deliveries(table, data, folder):
        gate = Gate(contract, first_day + timedelta(day), folder / "state")
        if fault:
            copy = shutil.copytree(gate.state, folder / "copy", dirs_exist_ok=True)
            gate = replace(gate, state=copy)
        yield day, fault, gate.admit(path)


def main(data):
    with (data / "INDEX.tsv").open() as index:
        tables = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    tried, rejected, noisy = Counter(), Counter(), 0
    for table in tables:
        false = []
        with tempfile.TemporaryDirectory() as folder:
            for day, fault, outcome in replay(table, data, Path(folder)):
                group = fault or ("untouched" if day >= WARM_UP else "warm-up")
                tried[group] += 1
                rejected[group] += not outcome.is_accepted
                if group == "untouched":
                    noisy += any(each.severity != "note" for each in outcome.findings)
                    false += [] if outcome.is_accepted else [day]
        print(f"{table['name']}: {len(false)} untouched files rejected {false[:12]}", flush=True)

    def show(title, groups, hits=None):
        hits = sum(rejected[each] for each in groups) if hits is None else hits
        total = sum(tried[each] for each in groups)
        print(f"{title}: {hits} of {total} ({hits / (total or 1):.1%})")

    for fault in FAULTS:
        show(f"  {fault}", [fault])
    show(f"Untouched in the first {WARM_UP} days, rejected", ["warm-up"])
    show("Untouched, rejected", ["untouched"])
    show("Untouched, with any finding", ["untouched"], noisy)
    show("Scaled or zeroed, rejected", SCALED_AND_ZEROED)
    show("Otherwise damaged, rejected", FAULTS.keys() - SCALED_AND_ZEROED)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
