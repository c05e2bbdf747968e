"""`usual`, on the file alone."""

import pytest

from tests.gate.inbox import as_csv

ROWS = as_csv([[n, x] for n, x in enumerate(["", 0, 0, 10, 20, 30, 40, 50, 60, 70])], "n,x")


def problems(inbox, settings, content=ROWS):
    inbox.contract(f"fields: {{n: {{type: integer}}, x: {{type: decimal, {settings}}}}}")
    return inbox.problems(content)


@pytest.mark.parametrize(
    ("metric", "value", "below", "above"),
    [
        ("median", "30", "[0, 29]", "[31, 99]"),
        ("p5", "0", "[-2, -1]", "[1, 2]"),
        ("p95", "66", "[0, 65]", "[67, 99]"),
        ("sum", "280", "[0, 279]", "[281, 999]"),
        ("null_share", "10%", "[0%, 9.9%]", "[11%, 100%]"),
        ("zero_share", "20%", "[0%, 19%]", "[21%, 100%]"),
    ],
)
def test_a_range_includes_its_ends_and_no_more(inbox, metric, value, below, above):
    assert problems(inbox, f"usual: {{{metric}: [{value}, {value}]}}") == []
    for ends in (below, above):
        [found] = problems(inbox, f"usual: {{{metric}: {ends}}}")
        assert (found["rule"], found["severity"]) == ("usual", "error")
        assert found["message"].startswith(f"x: {metric} is {value}, outside its usual ")


def test_a_sum_of_decimals_reaches_its_end(inbox):
    assert problems(inbox, "usual: {sum: [0, 0.3]}", "n,x\n1,0.1\n2,0.2\n") == []


def test_a_column_with_no_numbers_says_so_once(inbox):
    [found] = problems(inbox, "usual: {median: [0, 9], sum: [0, 9]}", "n,x\n1,\n")
    assert found["message"] == "x: no row has a number"
    assert found["details"]["metrics"] == ["median", "sum"]


def test_where_severity_and_pii_apply(inbox):
    assert problems(inbox, "usual: {median: [60, 60], where: n > 6}") == []
    [empty] = problems(inbox, "usual: {median: [60, 60], where: n > 99}")
    assert (empty["rule"], empty["severity"]) == ("not-checked", "warning")
    [hidden] = problems(inbox, "pii: true, usual: {median: [1, 2], severity: warn}")
    assert hidden["message"] == "x: its median is outside its usual 1 to 2"
    assert hidden["severity"] == "warning"


def test_it_holds_with_state_and_beside_a_guard(inbox):
    problems(inbox, "drift: true, usual: {median: [1, 2]}")
    assert inbox.deliver(0, ROWS) == {"usual": "error"}
