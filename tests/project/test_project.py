"""Reading a dbt project from its files, and binding contracts to its relations."""

import pytest

from failloud.disk.files import MAX_FILE_BYTES
from tests.support import failloud

FIELDS = "fields: {id: {required: true}}\n"
SOURCE = "sources:\n  - name: shop\n    tables:\n      - name: orders\n"
MODEL = {"models/orders.sql": ""}
BOTH = MODEL | {"models/sources.yml": SOURCE}
REF, FROM_SOURCE = "ref('orders')", "source('shop', 'orders')"


@pytest.mark.parametrize(
    ("files", "binding", "relation"),
    [
        ({"models/deep/er/orders.sql": ""}, "", REF),
        ({"models/orders.py": ""}, "", REF),
        ({"seeds/orders.csv": ""}, "", REF),
        ({"snapshots/all.sql": "{%- snapshot orders %}{% endsnapshot %}"}, "", REF),
        ({"snapshots/all.yml": "snapshots: [{name: orders, relation: ref('a')}]"}, "", REF),
        (MODEL | {"models/all.yml": "models: [{name: orders, versions: [{v: 1}]}]"}, "", REF),
        ({"models/sources.yaml": SOURCE}, "", FROM_SOURCE),
        ({"analyses/sources.yml": SOURCE}, "", FROM_SOURCE),
        ({"macros/sources.yml": SOURCE}, "", FROM_SOURCE),
        (
            {"models/sources.yml": SOURCE.replace(": orders", ": # a\n          orders")},
            "",
            FROM_SOURCE,
        ),
        ({"models/s.yml": "x: &a orders\n" + SOURCE.replace("orders", "*a")}, "", FROM_SOURCE),
        (BOTH, "model: orders", REF),
        (BOTH, "source: shop.orders", FROM_SOURCE),
        (BOTH, "source: orders", FROM_SOURCE),
        (BOTH | {".dbtignore": "*.sql\n!tests/**"}, "", FROM_SOURCE),
        (MODEL, "dataset: other\nconsumers: {silver_model: orders}", REF),
        (MODEL | {"models/large.yml": b"#" * (MAX_FILE_BYTES + 1)}, "", REF),
        (MODEL | {"models/unrelated.yml": b"broken: [\xff"}, "", REF),
    ],
)
def test_a_contract_finds_its_relation(project, files, binding, relation):
    project.write(files | {"contracts/orders.yml": FIELDS + binding})
    assert project.findings("generate") == []
    [test] = project.root.glob("tests/failloud/*")
    assert f"failloud.check({relation}, [" in test.read_text()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (BOTH, "contracts/orders.yml:1: `orders` could be model orders and source shop.orders"),
        ({"models/all.yml": "models: [{name: orders}]"}, "no relation named `orders`"),
        ({"models/all.yml": SOURCE + "   broken: ["}, "models/all.yml:5: invalid YAML"),
        ({"dbt_project.yml": "name: [shop"}, "dbt_project.yml:"),
        ({"failloud.yml": "\n#\nstlye: generic"}, "failloud.yml:2: unknown key `stlye`; did you"),
        ({"failloud.yml": "style: both"}, "failloud.yml:1: `style` must be"),
        ({"failloud.yml": "contracts: nowhere"}, "failloud.yml:1: `contracts` names nowhere"),
        ({"failloud.yaml": "style: generic"}, "rename this file to failloud.yml"),
    ],
)
def test_an_unusable_project_is_refused(project, files, message):
    project.write(files | {"contracts/orders.yml": FIELDS})
    before = project.snapshot()
    run = project.failloud("generate")
    assert (run.status, project.snapshot()) == (2, before)
    assert message in run.stderr


@pytest.mark.parametrize(
    ("style", "written"),
    [
        ("singular", {"qa/failloud/failloud_orders.sql", "qa/failloud/failloud_sizes.sql"}),
        ("generic", {"sql/_failloud.yml"}),
    ],
)
def test_custom_paths(project, style, written):
    project.write(
        {
            "dbt_project.yml": """
                name: shop
                model-paths: [./sql/, more]
                seed-paths: [data]
                test-paths: [qa, tests]
                """,
            "failloud.yml": f"style: {style}\ncontracts: [../agreed, own/sizes.json]",
            "more/orders.sql": "",
            "data/sizes.csv": "",
            "../agreed/team/orders.yaml": FIELDS,
            "own/sizes.json": '{"fields": {"id": {"required": true}}}',
        }
    )
    before = project.snapshot()
    assert project.findings("generate") == []
    assert set(project.snapshot()) - set(before) == written
    assert project.findings("generate", "--check") == []


def test_contracts_in_a_linked_folder_are_found(project):
    project.write(MODEL | {"../agreed/orders.yml": FIELDS, "contracts/README.md": ""})
    (project.root / "contracts/team").symlink_to(project.root.parent / "agreed")
    (project.root / "contracts/loop").symlink_to(project.root / "contracts")
    assert project.failloud("generate", "--format", "json").json["summary"]["contracts"] == 1


@pytest.mark.parametrize("start", [".", "models", ".."])
def test_the_project_is_found_from_nearby(project, monkeypatch, start):
    project.write(MODEL | {"contracts/orders.yml": FIELDS})
    monkeypatch.chdir(project.root / start)
    assert failloud("generate").status == 0
    assert (project.root / "tests/failloud/failloud_orders.sql").exists()


def test_one_of_several_projects_must_be_named(project, monkeypatch):
    project.write({"../second/dbt_project.yml": "name: second"})
    monkeypatch.chdir(project.root.parent)
    run = failloud("generate")
    assert run.status == 2
    assert "second and shop" in run.stderr
