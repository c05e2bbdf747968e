"""The default guards on a series with the traits that real tables show.

Days differ by far more than sampling explains, weekends are quiet, and the numbers include heavy
tails, small integers and a measure of mixed sign near zero.
"""

from collections import defaultdict
from datetime import date

import pytest

from tests.support import DbtProject

CONTRACT = """
    time: moment
    drift: true
    fields:
      price: {drift: true, unit: units, default: 0}
      guests: {drift: true}
      delay: {drift: true}
      channel: {type: string, drift: true}
"""
HEALTHY = """
    create macro normal(a, b) as sqrt(-2 * ln((hash(a, b) % 9999 + 1) / 10000))
        * cos(2 * pi() * (hash(b, 7, a) % 10000) / 10000);
    create view healthy as select
        age, n, timestamp '2026-03-30' - to_days(age::int) + to_minutes(n::int) as moment,
        exp(3 + 0.2 * normal(age, -1) + 1.6 * normal(age, n)) as price,
        1 + (normal(age, n + 1000) + 0.3 * normal(age, -2) > 0)::int as guests,
        round(3 * normal(age, -3) + 10 * normal(age, n + 2000)) as delay,
        abs(normal(age, n + 3000) + 0.4 * normal(age, -4)) as reach,
        case when reach < 1 then 'web' when reach < 2 then 'app' else 'shop' end as channel
    from range(150) as ages(age), range(900) as numbers(n)
    where n < if(isodow(moment) > 5, 100, 300) * exp(0.2 * normal(age, -5))
"""
FAULTS = {
    5: ("price", "price * 100"),
    17: ("price", "price / 100"),
    29: ("guests", "0"),
    41: ("delay", "if(n % 10 < 7, null, delay)"),
    53: ("channel", "replace(channel, 'web', 'WEB')"),
    65: ("price", "if(n % 4 = 0, price * 1000, price)"),
}
FEW_ROWS = 77


def damaged():
    columns = {column: "" for column, _ in FAULTS.values()}
    for age, (column, value) in FAULTS.items():
        columns[column] += f" when {age} then {value}"
    replaced = (f"case age {arms} else {name} end as {name}" for name, arms in columns.items())
    kept = f"age <> {FEW_ROWS} or n % 10 = 0"
    return f"select * replace ({', '.join(replaced)}) from healthy where {kept}"


@pytest.fixture(scope="module")
def flagged(tmp_path_factory):
    """The ages of the days with a finding, by table and severity."""
    sources = "sources: [{name: main, tables: [{name: untouched}, {name: damaged}]}]"
    contracts = {f"contracts/{name}.yml": CONTRACT for name in ("untouched", "damaged")}
    shop = DbtProject(tmp_path_factory.mktemp("shop"), {"models/s.yml": sources} | contracts)
    shop.sql(f"{HEALTHY}; create table untouched as from healthy")
    shop.sql(f"create table damaged as {damaged()}")
    shop.install_package()
    ages = defaultdict(set)
    for finding in shop.findings("backtest", "--days", 120, "--as-of", "2026-03-31"):
        if day := finding["details"]["day"]:
            age = (date(2026, 3, 30) - date.fromisoformat(day)).days
            ages[finding["details"]["relation"], finding["severity"]].add(age)
    return ages


def test_untouched_days_are_quiet(flagged):
    errors, warnings = flagged["main.untouched", "error"], flagged["main.untouched", "warning"]
    assert len(errors) <= 0.02 * 120
    assert len(errors | warnings) <= 0.08 * 120


@pytest.mark.parametrize("age", [*FAULTS, FEW_ROWS])
def test_a_damaged_day_is_an_error(flagged, age):
    assert age in flagged["main.damaged", "error"] - flagged["main.untouched", "error"]
