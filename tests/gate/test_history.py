"""A file against the ones before it: distributions, the canary and the cadence."""

import shlex
import sys

import pytest

from tests.gate.inbox import APPLICANTS, HEADER, applicants, as_csv
from tests.support import failloud

SCORER = """
import csv, sys
rows = list(csv.DictReader(sys.stdin))
open("sample.txt", "w").write(repr(rows))
print("score", *(int(row["area_code"]) / 1000 for row in rows), sep="\\n")
"""


def canary(script):
    return ("--canary", shlex.join([sys.executable, "-c", script]))


def inserted(day):
    return [[id_, 7, *rest] for id_, *rest in applicants(day)]


@pytest.mark.parametrize(
    ("drift", "grade"), [("true", "warning"), ("{warn: 20%, error: 50%}", "error")]
)
def test_thirty_healthy_days_pass_and_each_shift_is_stopped_on_its_first(inbox, drift, grade):
    """Zips in place of incomes lower the typical size by under a half, and p5 by more."""
    inbox.contract(APPLICANTS.replace("drift: true", f"drift: {drift}"))
    inbox.warm_up(30)
    assert inbox.deliver(30, as_csv(inserted(30), HEADER.replace("id,", "id,tier,"))) == {
        "unknown-column": "error"
    }

    shifted = [[id_, int(zip_), area, 7] for id_, _, zip_, area in applicants(30)]
    assert inbox.deliver(30, as_csv(shifted)) == {"shifted-column": "error", "drift": grade}
    assert {"income looks like zip did", "zip looks like area_code did"} <= {*inbox.messages()}

    swapped = [[id_, area, zip_, income] for id_, income, zip_, area in applicants(30)]
    assert inbox.deliver(30, as_csv(swapped))["drift"] == "error"
    assert "income looks like area_code did" in inbox.messages()
    assert inbox.deliver(30) == {}


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        (1.08, {}),
        (1.3, {"drift": "warning"}),
        (0.7, {"drift": "warning"}),
        (1.7, {"drift": "error"}),
    ],
)
@pytest.mark.parametrize("days", [1, 5])
def test_a_move_warns_at_a_fifth_and_stops_at_a_half(inbox, days, scale, expected):
    inbox.warm_up(days)
    assert inbox.deliver(days, as_csv(applicants(days, scale=scale))) == expected


def test_small_files_do_not_cry_wolf(inbox):
    assert not any(inbox.deliver(day, as_csv(applicants(day, rows=15))) for day in range(30))
    assert inbox.deliver(30, as_csv(applicants(30, rows=15, scale=0.2)))["drift"] == "error"


def test_a_creep_is_caught_by_the_window(inbox):
    inbox.warm_up(10)
    days = [inbox.deliver(10 + n, as_csv(applicants(10 + n, scale=1.15**n))) for n in range(5)]
    assert days[-1]["drift"] == "error"


def test_a_lasting_fault_never_becomes_the_baseline(inbox):
    inbox.warm_up(1)
    for day in (1, 2, 3, 60):
        assert inbox.deliver(day, as_csv(applicants(day, scale=3)))["drift"] == "error"


def test_a_changed_unit_is_named_though_it_reaches_a_fifth_of_the_rows(inbox):
    inbox.contract(APPLICANTS.replace("drift: true", "unit: cents"))
    inbox.warm_up(3)
    rows = [[n, cents // 100 if n % 5 == 0 else cents, *rest] for n, cents, *rest in applicants(3)]
    assert inbox.deliver(3, as_csv(rows))["unit"] == "error"
    assert "20% of values are about 1/100 of the usual: dollars instead" in inbox.messages()[-1]


@pytest.mark.parametrize(
    ("guard", "value", "rule"),
    [
        ("default: 0", 0, "default_share"),
        ("default: 0", "", "default_share"),
        ("drift: {metric: null_share, error: 20%}", "", "drift"),
        ("drift: {metric: category_shares, error: 20%}", 5, "drift"),
    ],
)
def test_one_value_taking_over_is_stopped(inbox, guard, value, rule):
    inbox.contract(APPLICANTS.replace("drift: true", guard))
    inbox.warm_up(3)
    rows = [[n, value if n % 3 == 0 else income, *rest] for n, income, *rest in applicants(3)]
    assert inbox.deliver(3, as_csv(rows))[rule] == "error"


def test_a_row_count_follows_the_week(inbox):
    inbox.contract(APPLICANTS + "drift: true")
    days = [inbox.deliver(d, as_csv(applicants(d, 150 if d % 7 == 6 else 500))) for d in range(14)]
    assert days == [{"drift": "warning"} if day == 6 else {} for day in range(14)]
    assert inbox.deliver(14, as_csv(applicants(14, 150))) == {"drift": "error"}


def test_personal_figures_stay_out_of_the_report(inbox):
    inbox.contract(APPLICANTS.replace("drift: true", "drift: true, pii: true"))
    inbox.warm_up(1)
    inbox.deliver(1, as_csv(applicants(1, scale=3)))
    assert inbox.messages() == ["income: its size moved"]


def test_the_canary_stops_a_change_that_no_rule_watches(inbox):
    inbox.warm_up(5, *canary(SCORER))
    sample = (inbox.root / "sample.txt").read_text()
    assert sample.count("area_code") == 100
    rows = as_csv([*row[:3], row[3] + 400] for row in applicants(5))
    assert inbox.deliver(5, rows, *canary(SCORER)) == {"canary": "error"}
    sample = (inbox.root / "sample.txt").read_text()
    inbox.deliver(5, rows, *canary(SCORER))
    assert (inbox.root / "sample.txt").read_text() == sample


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (canary("raise SystemExit('no model')"), "exited with 1: no model"),
        (canary("print(1)"), "one number for each of 100 rows"),
        ((*canary("import time; time.sleep(60)"), "--canary-timeout", "0.2"), "did not finish"),
        (("--canary", "echo 1 > made"), "one number"),
        (("--canary", "./absent"), "cannot run"),
    ],
)
def test_a_broken_canary_is_no_verdict_on_the_file(inbox, options, cause):
    result = inbox.gate(as_csv(applicants(0)), *inbox.on(0), "--quarantine", "held", *options)
    assert result.status == 2
    assert cause in result.stderr
    assert {each.name for each in inbox.root.iterdir()} == {"applicants.yml", "feed.csv", "state"}


def test_late_and_missing_deliveries(inbox):
    inbox.warm_up(2)
    assert failloud("gate", "applicants.yml", *inbox.on(2)).status == 0
    missing = failloud("gate", "applicants.yml", *inbox.on(3))
    assert (missing.status, "missing-delivery" in missing.stdout) == (1, True)
    assert inbox.deliver(4) == {"late-delivery": "warning"}
    assert "2 files never came" in inbox.messages()[0]


def test_a_retry_changes_nothing_and_a_second_delivery_is_reported(inbox):
    inbox.warm_up(2)
    state = (inbox.root / "state/gate.sqlite").read_bytes()
    again = as_csv(applicants(1))
    assert inbox.deliver(1) == {}
    assert inbox.deliver(2, again, name="1.csv") == {"duplicate-delivery": "warning"}
    assert (inbox.root / "state/gate.sqlite").read_bytes() == state
    assert inbox.deliver(2, again) == {"duplicate-delivery": "error"}


def test_without_state_the_guards_are_listed_as_not_checked(inbox):
    findings = inbox.gate(as_csv(applicants(0)), "--format", "json").json["findings"]
    assert {each["details"]["kind"] for each in findings} == {"drift", "freshness"}
