"""The docs, followed as a reader follows them, in a small project.

A fenced block whose first line is a comment with a path is saved as that file. The lines of an `sh`
block, and those after `$` in a `console` block, are run. Each line shown below a command must be in
its output, and the command must succeed unless one of them is an error.
"""

import json
import os
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from tests.diff.test_avro import COST, ID, record
from tests.diff.test_registry import Registry
from tests.support import BIN, CHECKOUT, run

PAGES = {
    path.relative_to(CHECKOUT).as_posix(): path.read_text()
    for path in sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])
}
BLOCK = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```")
RUN_ELSEWHERE = re.compile(r"make |pip install |python -m tests\.|failloud review .* forward")
"""By CI, by tests/distribution, or as benchmarks."""

SHOP = {
    ".gitignore": "target\nlogs\ndbt_packages\n*.duckdb\n",
    "models/sources.yml": "sources: [{name: shop, schema: main, tables: [{name: orders}]}]",
    "models/marts/sales.sql": "select order_id, amount_cents from {{ source('shop', 'orders') }}",
}
ORDERS = """
    create table orders as select
        n as order_id, ['placed', 'paid', 'returned', 'held'][1 + n % 4] as status,
        100 * n as amount_cents, date '2026-03-01' + n::int as ordered_at
    from range(8) as numbers(n)
"""


@pytest.fixture
def shop(project):
    project.write(SHOP)
    project.sql(ORDERS)
    project.git("init", "--initial-branch", "main")
    project.git("config", "user.name", "reader")
    project.git("config", "user.email", "reader@example.com")
    project.git("add", "--all")
    project.git("commit", "--message", "Start")
    return project


def applicants(zip_code):
    rows = (f"{n},{zip_code},{30_000 + n * 100}\n" for n in range(200))
    return "applicant_id,zip,income\n" + "".join(rows)


@pytest.fixture
def two_deliveries(shop):
    score = "import sys\nfor row in list(sys.stdin)[1:]: print(row.split(',')[2].strip())"
    shop.write({"score.py": score, "applicants.yml": blocks("docs/gate.md")[0][1]})
    shop.write({"today.csv": applicants("02139"), "monday.csv": applicants("K1A 0B1")})
    gate = "failloud gate applicants.yml monday.csv --state gate-state --quarantine held"
    assert shell(gate, shop).status == 1


@pytest.fixture
def two_contracts(shop):
    shop.git("update-ref", "refs/remotes/origin/main", "main")
    shop.write({"old.yml": "fields: {id: {}}", "new.yml": "fields: {id: {}, note: {}}"})


@pytest.fixture
def two_schemas(shop, monkeypatch):
    shop.write({"v12.avsc": json.dumps(record(ID)), "v13.avsc": json.dumps(record(ID, COST))})
    with Registry() as registry:
        registry.add("order.shipped-value", 12, record(ID))
        monkeypatch.setenv("REGISTRY_URL", registry.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def no_package(shop):
    (shop.root / "packages.yml").unlink()


@pytest.fixture
def trading_shop(shop, no_package):
    """With weeks of orders up to yesterday, and two tests."""
    tested = "{name: orders, columns: [{name: order_id, data_tests: [unique, not_null]}]}"
    shop.write(
        {
            "models/sources.yml": SHOP["models/sources.yml"].replace("{name: orders}", tested),
            "models/marts/sales.sql": """
                select order_id, ordered_at, amount_cents from {{ source('shop', 'orders') }}
                where status in ('placed', 'paid', 'held')
            """,
        }
    )
    shop.sql("""
        create or replace table orders as select
            n as order_id, ['placed', 'paid', 'returned', 'held'][1 + n % 4] as status,
            (900 + 10 * (n % 37))::integer as amount_cents,
            (now() at time zone 'UTC')::date - 45 + (n // 40)::int as ordered_at
        from range(1800) as numbers(n)
    """)


@pytest.fixture
def installed_package(shop):
    assert shop.dbt("deps").status == 0


ASSUMED = {
    "README.md": "trading_shop",
    "docs/audit-in-dbt.md": "installed_package",
    "docs/avro.md": "two_schemas",
    "docs/dbt-test.md": "installed_package",
    "docs/gate.md": "two_deliveries",
    "docs/init.md": "no_package",
    "docs/report.md": "installed_package",
    "docs/review.md": "two_contracts",
}
"""The fixture that gives what a page takes its reader to have."""


def commands(language, block):
    """Each command, with the lines shown below it."""
    if language == "sh":
        found = [[line] for line in block.splitlines()]
    elif language == "console":
        found = [each.splitlines() for each in re.split(r"(?m)^\$ ", block)[1:]]
    else:
        return []
    return [(command, shown) for command, *shown in found if not RUN_ELSEWHERE.match(command)]


def blocks(page):
    return [(language, textwrap.dedent(text)) for language, text in BLOCK.findall(PAGES[page])]


def shell(command, project):
    path = os.pathsep.join([str(Path(shutil.which("dbt")).parent), str(BIN), os.environ["PATH"]])
    return run("sh", "-c", command, cwd=project.root, env={"PATH": path, "DBT_USE_COLORS": "false"})


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(commands(*block) for block in blocks(page))]
)
def test_the_commands_do_what_the_page_shows(shop, page, request):
    request.getfixturevalue(ASSUMED.get(page, "shop"))
    for language, block in blocks(page):
        if file := re.match(r"(?:#|--) (\S+\.(?:yml|sql))\n", block):
            shop.write({file[1]: block})
        for command, shown in commands(language, block):
            done = shell(command, shop)
            fails = any(line.startswith("error[") for line in shown)
            assert done.status == fails, f"{command}\n{done.output}"
            assert [line for line in shown if line not in done.output] == [], done.output


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        target = (CHECKOUT / page).parent / path if path else CHECKOUT / page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
