import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.audit.shop import MODEL, ORDERS, SHOP, contract

BASELINE = "failloud-baseline.json"
SQL = f"""select
case status when 'placed' then 'open' when 'paid' then 'done' else 'gone' end as state,
case kind when 'gift' then 'free' when 'loan' then 'lent' else 'charged' end as terms
from {ORDERS}
"""


@pytest.fixture
def adopted(project):
    project.write(SHOP | {MODEL: SQL})
    assert project.failloud("audit", "--write-baseline").status == 0
    return project


def test_accepted_findings_survive_moved_lines(adopted):
    adopted.write({MODEL: "-- moved\n" + SQL.replace(" when", "\n    when")})
    assert adopted.findings("audit") == []
    assert [found["severity"] for found in adopted.findings("audit", "--all")] == ["note"] * 2


def test_a_copy_of_an_accepted_finding_is_new(adopted):
    adopted.write({MODEL: f"{SQL} union all {SQL}"})
    assert [found["line"] for found in adopted.findings("audit")] == [6, 7]


@pytest.mark.parametrize("severity", ["error", "warning"])
def test_a_new_value_at_an_accepted_else_is_a_new_finding(adopted, severity):
    if severity == "warning":
        adopted.write({"failloud.yml": "severities: {silent-else: warning}"})
    adopted.write(contract("placed, paid, lost, held, void"))
    [finding] = adopted.findings("audit")
    assert (finding["severity"], finding["details"]["new_values"]) == (severity, ["void"])


def test_writing_for_one_path_keeps_the_other_entries(adopted):
    adopted.write({"models/more.sql": SQL})
    adopted.failloud("audit", "--write-baseline", adopted.root / "models/more.sql")
    assert len(json.loads(adopted.read(BASELINE))["findings"]) == 4


def test_a_file_that_another_json_tool_saved_again_opens(adopted):
    adopted.write(contract("placed, paid, lost, 🎁"))
    adopted.failloud("audit", "--write-baseline")
    adopted.write({BASELINE: json.dumps(json.loads(adopted.read(BASELINE)), indent="\t")})
    assert adopted.findings("audit") == []


def test_a_version_1_file_always_opens(project):
    """Users have committed such files: never write this fixture again."""
    saved = Path(__file__).parent / "fixtures" / "baseline-version-1.json"
    project.write(SHOP | {MODEL: SQL, BASELINE: saved.read_bytes()})
    assert project.findings("audit") == []


UNREADABLE = "select case when then else 'x' end"


def test_an_unreadable_mapping_is_the_same_finding_under_any_hash_seed(project, monkeypatch):
    project.write(SHOP | {MODEL: UNREADABLE})
    command = [sys.executable, "-m", "failloud", "audit", "--format", "json"]
    reports = set()
    for seed in (0, 2):
        monkeypatch.setenv("PYTHONHASHSEED", str(seed))
        reports.add(subprocess.run(command, cwd=project.root, capture_output=True).stdout)
    [report] = reports
    assert [found["rule"] for found in json.loads(report)["findings"]] == ["not-analysed"]


@pytest.mark.parametrize("part", ["this", "true"])
def test_a_released_entry_holds_whatever_sqlglot_said(project, part):
    message = f"this CASE cannot be read as duckdb SQL: Required keyword: '{part}' missing at `x`"
    digest = hashlib.sha256(f"not-analysed\0{MODEL}\0{message}\x000".encode()).hexdigest()[:16]
    entry = {"path": MODEL, "rule": "not-analysed", "fingerprint": digest, "message": message}
    saved = json.dumps({"version": 1, "findings": [entry]})
    project.write(SHOP | {MODEL: f"{UNREADABLE}\nunion all {UNREADABLE}", BASELINE: saved})
    assert [found["line"] for found in project.findings("audit")] == [2]


@pytest.mark.parametrize("flags", [(), ("--write-baseline",), ("--fix",)])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2, "findings": []}', "upgrade failloud"),
        ('{"version": 1, "findings": [', BASELINE),
        ('{"version": 1, "findings": [3]}', BASELINE),
        ('{"version": 1, "findings": [{"path": "a"}]}', "rule"),
    ],
)
def test_a_newer_or_broken_file_is_refused(project, flags, text, cause):
    project.write(SHOP | {MODEL: SQL, BASELINE: text})
    before = project.snapshot()
    result = project.failloud("audit", *flags)
    assert (result.status, project.snapshot()) == (2, before)
    assert cause in result.stderr
