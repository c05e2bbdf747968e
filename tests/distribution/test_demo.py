import re
import sys
import textwrap
import zipfile

import pytest

from failloud.demo import INCIDENTS, morning, pull_request
from failloud.demo.stage import Stage
from tests.support import CHECKOUT, failloud, run

# The test of named incidents is the one that lets the demo start a dbt of its own.
WITH_WARM_DBT = """
from failloud.cli import main
from failloud.demo import stage
stage._DBT = ("dbt",)
main()
"""


def printed_review(output):
    [report] = re.findall(r"\$ failloud review .*\n((?:\n|    .*\n)+)", output)
    return textwrap.dedent(report).strip()


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    """The environment in which Python imports failloud from a new wheel."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    built = run(sys.executable, "-m", "build", "--outdir", tmp_path, repository, cwd=tmp_path)
    assert built.status == 0, built.output
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    marker = tmp_path / "site/failloud/dbt_package/macros/from_wheel.sql"
    marker.write_text("{# shows which copy the demo took #}")
    return {"PYTHONPATH": str(tmp_path / "site")}


def test_the_demo_tells_its_whole_story(from_wheel, tmp_path):
    demo = run(sys.executable, "-c", WITH_WARM_DBT, "demo", "shop", cwd=tmp_path, env=from_wheel)

    assert demo.status == 0, demo.output
    assert (tmp_path / "shop/vendor/failloud/macros/from_wheel.sql").exists()
    story = " ".join(demo.stdout.split())
    for moment in (
        "570 of 10,960 orders were cancelled (5.2%)",
        "SKIP relation main.silver_orders",
        "340 'awaiting_stock'",
        "error[silent-else]",
        "failloud_checkout_orders.sql + 'awaiting_stock', $",
        "230 of 10,960 orders were cancelled (2.1%)",
        "owes $187 for yesterday's 2,380 orders, after $10,110 the day before",
        "SKIP relation main.reimbursements",
        "2025-10-14: 0 in 98.2% of rows",
        "owes $10,107",
        "$0.13 a payment",
        "SKIP relation main.takings",
        "about 1/100 of the usual: dollars instead of cents?",
        "$12.99 a payment",
        "the table has only order_id, ordered_at, amount.",
        "in the SQL, but not in the table: discount_amount",
        "$ dbt run --full-refresh --select fct_orders fct_net_revenue",
        "net revenue is 610,920, not 642,600",
        "a ZIP code, and nothing fails",
        "error[unknown-column]: the column age is not in the contract",
        "income looks like zip did",
        "Accepted feeds/2025-10-14.csv (600 rows).",
        "$ failloud report --save html report.html",
        "4 errors",
        "$ failloud review --base main --compatibility forward",
        "Your turn",
    ):
        assert moment in story
        story = story.partition(moment)[2]

    assert "disputed" in (tmp_path / "shop/report.html").read_text()
    assert f"\n{printed_review(demo.stdout)}\n```" in (CHECKOUT / "README.md").read_text()
    assert run("git", "status", "--short", "--branch", cwd=tmp_path / "shop").stdout == "## main\n"

    command = (sys.executable, "-m", "failloud", "learn", "--select", "source:billing", "--dry-run")
    learnt = run(*command, cwd=tmp_path / "shop", env=from_wheel)
    assert "contracts/payments.yml" in learnt.stdout, learnt.output

    your_turn = run("dbt", "build", cwd=tmp_path / "shop")
    assert your_turn.status == 0, your_turn.output
    assert "WARN=0 ERROR=0 SKIP=0" in your_turn.stdout


@pytest.mark.parametrize(
    ("incident", "rule"),
    [
        ("new-value", "silent-else"),
        ("zeroed-field", "field-removed"),
        ("changed-unit", "unit-changed"),
        ("lost-column", "incremental-column-lost"),
    ],
)
def test_each_incident_fails_review_under_any_git_settings(
    incident, rule, project, tmp_path, monkeypatch, capsys
):
    project.write(
        {".gitconfig": "[commit]\ngpgsign = true\n[gpg]\nprogram = false", "git/ignore": "*.sql"}
    )
    for name in ("HOME", "XDG_CONFIG_HOME", "GIT_DIR"):
        monkeypatch.setenv(name, str(project.root))
    settings = project.snapshot()
    stage = Stage(tmp_path / "demo")
    stage.add_files("shop")

    pull_request.review(stage, [incident])

    assert re.findall(r"error\[(.*?)\]", printed_review(capsys.readouterr().out)) == [rule]
    assert project.snapshot() == settings


def test_named_incidents_are_replayed_once_and_in_order(tmp_path, monkeypatch):
    replayed = []
    for name in INCIDENTS:
        monkeypatch.setitem(INCIDENTS, name, lambda stage, name=name: replayed.append(name))
    monkeypatch.setattr(morning, "NIGHT", {})
    names = ("lost-column", "zeroed-field", "lost-column")
    result = failloud("demo", tmp_path, *(f"--incident={name}" for name in names))
    assert result.status == 0, result.output
    assert replayed == ["zeroed-field", "lost-column"]
    assert (tmp_path / "dbt_packages/failloud/macros").is_dir()


def test_an_unknown_incident_lists_the_known_ones(tmp_path):
    result = failloud("demo", tmp_path, "--incident", "zeroed")
    assert result.status == 2
    assert all(name in result.stderr for name in INCIDENTS)
    assert not any(tmp_path.iterdir())


def test_demo_leaves_a_used_folder_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = failloud("demo", tmp_path)
    assert result.status == 2
    assert "not empty" in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
