"""The default judgement, on generated deliveries with the traits of real ones."""

import math
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from failloud.gate.history.state import FORMAT
from tests.gate.inbox import Inbox, as_csv

SHOP = """
    drift: true
    fields:
      price: {type: decimal, drift: true, unit: cents, default: 0}
      weight: {type: decimal, drift: true}
      delay: {type: decimal, drift: true}
      items: {type: integer, drift: true}
      channel: {type: string, drift: true}
      city: {type: string, drift: true}
    """
NAMES = ("price", "weight", "delay", "items", "channel", "city")
DAYS = 35


def orders(day):
    """Quiet Sundays, and levels that move from day to day. Only the weight is steady."""
    draw = random.Random(day)
    rows = (150 if day % 7 == 0 else 500) * draw.lognormvariate(0, 0.06)
    level, weather, pairs = draw.gauss(8, 0.25), draw.gauss(0, 3), draw.uniform(0.35, 0.65)
    return [
        {
            "price": round(draw.lognormvariate(level, 1.2)) + 1,  # a heavy tail
            "weight": round(draw.lognormvariate(6, 0.4), 1),
            "delay": round(draw.gauss(weather, 10), 1),  # mixed signs, and a median near zero
            "items": 1 + (draw.random() < pairs),  # the median jumps between 1 and 2
            "channel": draw.choices(["web", "app", "phone"], [pairs, 0.93 - pairs, 0.07])[0],
            "city": f"city {math.floor(draw.paretovariate(0.5))}",  # an open list
        }
        for _ in range(round(rows))
    ]


def written(rows):
    return as_csv((row.values() for row in rows), ",".join(NAMES))


def changed(name, change, every=1, day=DAYS + 1):
    return written(
        row | {name: change(row[name])} if n % every == 0 else row
        for n, row in enumerate(orders(day))
    )


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """Five weeks of state, and what each of its files drew."""
    inbox = Inbox(tmp_path_factory.mktemp("history"))
    inbox.contract(SHOP)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(inbox.root)
        found = [inbox.deliver(day, written(orders(day))) for day in range(DAYS)]
    return inbox.root / "state", found


@pytest.fixture
def shop(inbox, history):
    inbox.contract(SHOP)
    shutil.copytree(history[0], inbox.root / "state")
    return inbox


def test_healthy_files_are_quiet_once_two_weeks_are_known(history):
    assert history[1][14:] == [{}] * (DAYS - 14)


@pytest.mark.parametrize(
    ("name", "change", "every", "rule", "words"),
    [
        ("weight", lambda n: n * 2.2, 1, "drift", "its typical size is"),
        ("weight", lambda n: n * 1000, 5, "drift", "20% of values are about 1000 times"),
        ("weight", lambda n: -n, 1, "drift", "100.0% of rows are negative"),
        ("weight", lambda _: 0, 3, "drift", "of rows are 0"),
        ("weight", lambda _: "", 1, "drift", "100.0% of rows are NULL"),
        ("delay", lambda n: n * 100, 1, "drift", "its typical size is"),
        ("items", lambda n: n * 100, 1, "drift", "its typical size is"),
        ("price", lambda n: n * 100, 1, "unit", "values are about 100 times the usual"),
        ("price", lambda n: n // 100, 5, "unit", "1/100 of the usual: dollars instead of cents?"),
        ("price", lambda _: 0, 1, "default_share", "100.0% of rows are the default"),
        ("channel", lambda _: "", 2, "drift", "of rows are NULL"),
        ("channel", lambda c: c.replace("phone", "web"), 1, "drift", "no row is 'phone'"),
        ("channel", lambda _: "kiosk", 50, "drift", "of rows are 'kiosk'"),
    ],
)
def test_a_fault_is_stopped_with_one_message(shop, name, change, every, rule, words):
    assert shop.deliver(DAYS + 1, changed(name, change, every)) == {rule: "error"}
    [message] = shop.messages()
    assert message.startswith(f"{name}: ")
    assert words in message


def test_a_count_is_held_to_its_weekday(shop):
    sunday, monday = orders(DAYS), orders(DAYS + 1)
    assert shop.deliver(DAYS, written(monday)) == {"drift": "error"}
    assert shop.deliver(DAYS + 1, written(sunday)) == {"drift": "error"}
    assert shop.deliver(DAYS + 1, written(monday * 2)) == {"drift": "error"}
    assert shop.deliver(DAYS + 1, written(monday)) == {}


def test_written_limits_hold_however_much_the_column_varies(shop):
    dearer = changed("price", lambda n: round(n * 1.7))
    shop.contract(SHOP.replace("drift: true, unit", "drift: {metric: median, error: 20%}, unit"))
    assert shop.deliver(DAYS + 1, dearer) == {"drift": "error"}
    assert "median is" in shop.messages()[0]
    shop.contract(SHOP)
    assert shop.deliver(DAYS + 1, dearer) == {}


@pytest.mark.parametrize(("direction", "expected"), [("down", {"drift": "error"}), ("up", {})])
@pytest.mark.parametrize("change", [lambda n: n / 3, lambda _: ""])
def test_a_direction_watches_one_way(shop, change, direction, expected):
    watched = f"weight: {{type: decimal, drift: {{direction: {direction}}}}}"
    shop.contract(SHOP.replace("weight: {type: decimal, drift: true}", watched))
    assert shop.deliver(DAYS + 1, changed("weight", change)) == expected


def test_nan_counts_as_null(inbox):
    inbox.contract("fields: {x: {drift: true}}")
    numbers = [[n] for n in range(1, 201)]
    assert inbox.deliver(0, as_csv([*numbers, ["nan"], ["inf"]], "x")) == {}
    assert inbox.deliver(1, as_csv([*numbers, *[["nan"]] * 200], "x")) == {"drift": "error"}
    assert "50.0% of rows are NULL or not a finite number" in inbox.messages()[0]


def test_a_column_of_zeros_that_comes_to_hold_values_is_stopped(inbox):
    inbox.contract("fields: {day: {}, fee: {type: integer, drift: true}}")
    days = [
        inbox.deliver(d, as_csv([[d, fee]] * 30, "day,fee")) for d, fee in enumerate([0, 0, 0, 5])
    ]
    assert days == [{}, {}, {}, {"drift": "error"}]


@pytest.mark.parametrize(
    ("settings", "step"), [("drift: {per: month}", 31), ("drift: true\nfreshness: monthly", 30)]
)
def test_a_monthly_count_needs_no_weekday(inbox, settings, step):
    inbox.contract(f"{settings}\nfields: {{month: {{}}}}")
    counts = enumerate([500, 520, 490, 510, 1000])
    months = [inbox.deliver(n * step, as_csv([[n]] * rows, "month")) for n, rows in counts]
    assert months == [{}, {}, {}, {}, {"drift": "error"}]


def test_one_busy_first_day_does_not_shut_out_its_weekday(inbox):
    inbox.contract("drift: true\nfields: {day: {}}")
    counts = [600, 100, 620, 580, 610, 590, 600, *[150, 100, 600, 610, 590, 600, 620] * 2]
    found = [inbox.deliver(day, as_csv([[day]] * n, "day")) for day, n in enumerate(counts)]
    assert not any("error" in each.values() for each in found)


FORMAT_1 = Path(__file__).parent / "fixtures/state-format-1-orders.sql.txt"


def stored():
    with closing(sqlite3.connect("state/gate.sqlite")) as database:
        [version] = database.execute("pragma user_version").fetchone()
        return version, database.execute("select * from deliveries order by rowid").fetchall()


def test_history_of_format_1_is_kept_and_still_judges(inbox):
    inbox.contract(SHOP)
    (inbox.root / "state").mkdir()
    with closing(sqlite3.connect("state/gate.sqlite")) as database:
        database.executescript(FORMAT_1.read_text())
    version, before = stored()
    assert version == 1

    for name, change, every, rule in [
        ("weight", lambda n: n * 2.2, 1, "drift"),
        ("weight", lambda _: 0, 3, "drift"),
        ("weight", lambda _: "", 2, "drift"),
        ("weight", lambda n: -n, 1, "drift"),
        ("price", lambda n: n // 100, 5, "unit"),
        ("price", lambda _: 0, 2, "default_share"),
        ("channel", str.upper, 1, "drift"),
    ]:
        assert inbox.deliver(8, changed(name, change, every, day=8)) == {rule: "error"}
    assert inbox.deliver(8, written(orders(8))) == {}
    assert inbox.deliver(9, written(orders(9))) == {}  # against both formats
    version, after = stored()
    assert (version, after[: len(before)]) == (FORMAT, before)


def test_one_odd_first_file_does_not_shut_out_the_rest(inbox):
    def readings(day, level):
        draw = random.Random(day)
        return as_csv(([draw.lognormvariate(level, 0.5)] for _ in range(24)), "x")

    inbox.contract("fields: {x: {drift: true}}")
    found = [inbox.deliver(d, readings(d, level)) for d, level in enumerate([1, 2, 2, 1.6, 2.2])]
    assert found[1] == {"drift": "warning"}
    assert not any("error" in each.values() for each in found)
