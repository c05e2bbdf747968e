"""What an accepted day and a snooze do: in dbt, and in the other commands."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

from failloud import ContractViolation, load_contract, validate
from tests.accept.test_edits import CONTRACT, SOURCES, accept
from tests.support import failloud

FIELDS = "fields:\n  cost: {drift: true}\n  fee: {drift: true}\n"
LISTED = """
    source: shop.orders
    time: made
    timezone: Asia/Tokyo
    fields:
      status:
        constraints: {allowed_values: [paid]}
      id: {required: true}
"""


def orders(rows_on_30th, zeroed):
    """A hundred rows a day, up to 2026-03-31."""
    return f"""
        create table orders as select made, 100 + n as cost,
            case when made = '2026-03-30' and {zeroed} then 0 else 50 + n end as fee
        from (select date '2026-03-31' - d::int as made from range(70) as days(d)),
            range(1000) as numbers(n)
        where n % 10 = 0 and made <> '2026-03-30' or made = '2026-03-30' and n < {rows_on_30th}
    """


def verdicts(shop, as_of="2026-04-01"):
    done = shop.dbt("test", "--vars", json.dumps({"failloud_as_of": as_of}))
    return {each["status"] for each in shop.tests()} - {"pass"}, done.output


@pytest.fixture(params=["singular", "generic"])
def shop(project, request):
    project.write({"models/sources.yml": SOURCES, "failloud.yml": f"style: {request.param}\n"})
    return project


def test_a_day_is_accepted_only_for_what_is_named(shop):
    shop.write({CONTRACT: f"source: shop.orders\ntime: made\ndrift: true\n{FIELDS}"})
    shop.load(orders(1000, zeroed=True))
    shop.failloud("generate")
    assert "rows a day" in verdicts(shop)[1]
    accept(shop, "--day", "2026-03-30")
    accept(shop, "--day", "2026-03-30", "--field", "cost")
    statuses, output = verdicts(shop)
    assert statuses == {"fail"}
    assert "error[drift]: fee must" in output
    assert "rows a day" not in output
    accept(shop, "--day", "2026-03-30", "--all")
    assert verdicts(shop)[0] == set()


def test_the_row_count_covers_a_missing_day_that_a_field_finds(shop):
    shop.write({CONTRACT: f"source: shop.orders\ntime: made\n{FIELDS}"})
    shop.load(orders(0, zeroed=False))
    shop.failloud("generate")
    assert "the day is missing" in verdicts(shop)[1]
    accept(shop, "--day", "2026-03-30")
    assert verdicts(shop)[0] == set()


def test_a_snooze_ends_by_the_clock_of_the_run(shop):
    shop.write({CONTRACT: LISTED})
    shop.load(
        """create table orders as select 1 as id, 'held' as status, date '2026-03-30' as made """
    )
    reason = "it's {{ 1 / 0 }} {% x"
    accept(shop, "--snooze", "2026-04-01", "--field", "status", reason=reason)
    statuses, output = verdicts(shop, "2026-04-01")
    assert statuses == {"warn"}, output
    assert f"snoozed: until 2026-04-01: {reason}" in output
    statuses, output = verdicts(shop, "2026-04-02")
    assert (statuses, "snoozed" in output) == ({"fail"}, False)
    shop.load("update orders set id = null")
    assert "fail" in verdicts(shop, "2026-04-01")[0]


def test_files_and_events_are_snoozed_until_the_contracts_own_midnight(project):
    project.write({"models/sources.yml": SOURCES, CONTRACT: LISTED, "a.csv": "id,status\n1,held\n"})
    accept(project, "--snooze", "2026-04-01")
    path, event = project.root / CONTRACT, {"id": 1, "status": "held"}
    before, after = datetime(2026, 4, 1, 14, 59), datetime(2026, 4, 1, 15)
    gated = [
        failloud("gate", path, project.root / "a.csv", "--as-of", at.isoformat())
        for at in (before, after)
    ]
    assert [(each.status, "snoozed until" in each.output) for each in gated] == [
        (0, True),
        (1, False),
    ]
    contract = load_contract(path)
    with pytest.warns(UserWarning, match="status must"):
        validate(event, contract, as_of=before)
    with pytest.raises(ContractViolation):
        validate(event, contract, as_of=after)
    assert "expired-snooze" in [each["rule"] for each in project.findings("lint")]


def test_the_gate_knows_no_accepted_days_as_in_the_release(project):
    project.write(
        {
            "models/sources.yml": SOURCES,
            CONTRACT: f"source: shop.orders\ntime: made\ndrift: true\n{FIELDS}",
        }
    )

    def broken(day, rows, fee):
        lines = (f"{100 + n % 50},{fee * (50 + n % 50)}\n" for n in range(rows))
        project.write({f"{day}.csv": "cost,fee\n" + "".join(lines)})
        at = f"--as-of={date(2026, 3, day)}", f"--state={project.root / 'state'}", "--format=json"
        found = failloud("gate", project.root / CONTRACT, project.root / f"{day}.csv", *at).json
        return {
            each["details"]["field"] for each in found["findings"] if each["severity"] == "error"
        }

    for day in range(1, 10):
        broken(day, 200 + day, 1)
    assert broken(10, 5000, 0) == {None, "fee"}
    accept(project, "--day", "2026-03-11", "--all")
    assert broken(11, 5001, 0) == {None, "fee"}


@pytest.mark.parametrize("name", ["orders.yml", "orders.json"])
@pytest.mark.parametrize(
    ("option", "days", "expected"),
    [
        ("--day", -1, ("day-accepted", "warning")),
        ("--snooze", 30, ("snoozed", "warning")),
        ("--snooze", 31, ("guarantee-dropped", "error")),
    ],
)
def test_review_tells_of_what_was_accepted(project, name, option, days, expected):
    fields = {"id": {"required": True, "unique": True}}
    contract = {"source": "shop.orders", "time": "made", "drift": True, "fields": fields}
    project.write({"models/sources.yml": SOURCES, f"contracts/{name}": json.dumps(contract)})
    project.failloud("generate")
    for command in ("init -b main", "add .", "commit -m base"):
        project.git(*command.split())
    accept(project, option, str(datetime.now(UTC).date() + timedelta(days)))
    found = project.findings("review", "--base", "main")
    assert [(each["rule"], each["severity"]) for each in found] == [expected]


def test_fix_does_not_lean_on_a_snoozed_list(project):
    case = "case status when 'a' then 'open' when 'b' then 'done' else 'cancelled' end"
    model = f"select {case} as state from {{{{ source('shop', 'orders') }}}}"
    contract = LISTED.replace("[paid]", "[a, b, c]").replace(
        "status:", "status:\n        required: true"
    )
    project.write({"models/sources.yml": SOURCES, CONTRACT: contract, "models/silver.sql": model})
    accept(project, "--snooze", "2099-01-01")
    project.failloud("audit", "--fix")
    assert project.read("models/silver.sql") == model
    project.write({CONTRACT: contract})
    project.failloud("generate")
    project.failloud("audit", "--fix")
    assert "else" not in project.read("models/silver.sql")


def test_backtest_warns_of_a_day_that_was_judged_under_a_snooze(project):
    project.write({"models/sources.yml": SOURCES, CONTRACT: LISTED})
    days = "(values (date '2026-03-29'), (date '2026-03-30')) as days(made)"
    project.load(f"create table orders as select 1 as id, 'held' as status, made from {days}")
    project.install_package()
    accept(project, "--snooze", "2026-03-30")
    found = project.findings("backtest", "--as-of", "2026-04-01", "--days", "5")
    by_day = {
        each["details"]["day"]: each["severity"] for each in found if each["rule"] == "one_of"
    }
    assert by_day == {"2026-03-29": "warning", "2026-03-30": "error"}


def test_a_members_type_is_snoozed_with_its_rules(shop):
    member = "fields: {size: {type: integer, constraints: {min: 1}}}"
    shop.write({CONTRACT: f"source: shop.orders\nfields:\n  box: {{type: json, {member}}}\n"})
    shop.load("""create table orders as select '{"size": "big"}'::json as box""")
    accept(shop, "--snooze", "2026-04-01", "--field", "box.size")
    assert [verdicts(shop, day)[0] for day in ("2026-04-01", "2026-04-02")] == [{"warn"}, {"fail"}]


def test_a_value_that_drift_fails_too_needs_its_day_and_accept_says_so(project):
    field = "{drift: true, constraints: {allowed_values: [paid, sent]}}"
    project.write(
        {
            "models/sources.yml": SOURCES,
            CONTRACT: f"source: shop.orders\ntime: made\nfields:\n  status: {field}\n",
        }
    )
    project.load("""
        create table orders as select date '2026-03-31' - d::int as made,
            if(d = 0 and n < 20, 'held', ['paid', 'sent'][1 + n % 2]) as status
        from range(70) as days(d), range(100) as numbers(n)
    """)
    said = project.failloud("accept", CONTRACT, "--value", "held", "--reason", "new").stdout
    assert "--day DATE --field status" in said
    assert "'held' is new" in verdicts(project)[1]
    accept(project, "--day", "2026-03-31", "--field", "status")
    assert verdicts(project)[0] == set()
