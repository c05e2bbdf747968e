"""The generic style adds marked lines to the user's YAML, and leaves every other byte."""

import re

import pytest
import yaml

PATH = "models/schema.yml"
PLAIN = """\
version: 2

models:
  - name: orders
    description: One row an order.
    columns:
      - name: id

  - name: other
"""
ORDERS = "models:\n  - name: orders\n"
FILES = {
    "plain": PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "BOM": "\ufeff" + ORDERS,
    "no final newline": ORDERS.rstrip(),
    "CRLF and no final newline": ORDERS.replace("\n", "\r\n").rstrip(),
    "pasted line separators": PLAIN.replace("One row an order.", '"a\u2028b\u2029c\x85d"'),
    "line separators above": 'x: "a\u2028b\u2028c"\n' + ORDERS,
    "tests": ORDERS + "    tests:\n      - mine\n    description: x\n",
    "data_tests": ORDERS + "    data_tests:\n      - mine:\n          arguments: {a: 1}\n",
    "empty data_tests": ORDERS + "    data_tests:\n    description: x\n",
    "column tests": ORDERS + "    columns:\n      - name: id\n        tests: [unique]\n",
    "indentless": "models:\n- name: orders\n  tests:\n  - mine\n  columns:\n  - name: id\n",
    "indentless columns": "models:\n- name: orders\n  columns:\n  - name: id\n- name: other\n",
    "wide": "models:\n    -   description: x\n        name: 'orders'\n    -   name: other\n",
    "a dash alone": "models:\n  -\n    name: orders\n",
    "comments": "# a\n" + ORDERS + "# b\n    tests: # c\n    # d\n      - mine # e\n\n  # f\n",
    "block text": ORDERS + "    description: |\n      a\n\n      # b\n      - c\n\n",
    "document marks": "---\n" + ORDERS + "...\n",
    "brackets over lines": ORDERS + "    tags: [\n      a,\n    ]\n",
    "an anchored name": "models:\n  - name: &name orders\n    description: *name\n",
    "anchors": "models:\n  - &base\n    name: other\n    columns: &columns\n      - name: id\n"
    "  - <<: *base\n    name: orders\n    columns: *columns\n",
    "a source": "sources:\n  - name: shop\n    tables:\n      - name: other\n"
    "      - name: raw_orders\n    schema: main\n",
}


@pytest.fixture
def project(project):
    project.write({"models/orders.sql": "select 1 as id", "models/other.sql": "select 1 as id"})
    project.write({"contracts/orders.yml": "fields: {id: {required: true}}"})
    return project


def generate(project, style):
    project.write({"failloud.yml": f"style: {style}"})
    assert project.findings("generate") == []
    return project.read(PATH)


def take_tests(data):
    """Remove the generated tests from parsed YAML, and name the entry of each."""
    owners = []
    for entry in data.get("models") or data["sources"][0]["tables"]:
        for key in {"tests", "data_tests"} & set(entry):
            tests = entry.pop(key) or []
            owners += [entry["name"] for test in tests if "failloud.required" in test]
            if kept := [test for test in tests if "failloud.required" not in test]:
                entry[key] = kept
    return owners


@pytest.mark.parametrize("name", FILES)
def test_the_users_bytes_are_kept_and_restored(project, name):
    original = FILES[name]
    relation = "raw_orders" if name == "a source" else "orders"
    project.write({PATH: original.encode()})
    project.write(
        {"contracts/orders.yml": f"dataset: {relation}\nfields: {{id: {{required: on}}}}"}
    )

    marked = generate(project, "generic")

    before, after = yaml.safe_load(original), yaml.safe_load(marked)
    assert (take_tests(before), take_tests(after)) == ([], [relation])
    assert after == before
    assert len(set(re.findall(r"\r\n?|\n", marked))) == 1
    assert generate(project, "generic") == marked
    assert generate(project, "singular") == original


@pytest.mark.parametrize(
    "text",
    [
        ORDERS + "  - name: orders\n",
        ORDERS + "    # failloud: begin.\n    description: x\n",
        ORDERS + "   broken: [\n",
    ],
    ids=["twice", "no end mark", "broken"],
)
def test_yaml_that_cannot_take_the_lines_is_refused(project, text):
    project.write({PATH: text, "failloud.yml": "style: generic"})
    before = project.snapshot()
    run = project.failloud("generate")
    assert (run.status, project.snapshot()) == (2, before)
    assert re.search(rf"{PATH}:\d+: ", run.stderr)


def test_a_test_that_the_user_lists_below_ours_keeps_its_key(project):
    project.write({PATH: ORDERS})
    project.write({PATH: generate(project, "generic") + "      - mine\n"})
    assert generate(project, "singular") == ORDERS + "    data_tests:\n      - mine\n"


@pytest.mark.parametrize("line", ["      - mine\n", "    description: mine\n"])
def test_a_line_that_the_user_puts_among_ours_is_not_lost(project, line):
    project.write({PATH: ORDERS})
    end = "    # failloud: end"
    project.write({PATH: generate(project, "generic").replace(end, line + end)})
    assert project.failloud("generate").status == 2
    assert line in project.read(PATH)


def test_tests_move_into_an_entry_that_the_user_writes_later(project):
    project.write({PATH: "models:\n  - name: other\n"})
    generate(project, "generic")
    project.write({PATH: ORDERS})
    assert "failloud.required" in generate(project, "generic")
    assert not (project.root / "models/_failloud.yml").exists()


def test_dbt_runs_the_tests_of_every_kind_of_relation(project):
    snapshot = "{{ config(unique_key='id', strategy='check', check_cols='all') }} select 1 as id"
    names = ("orders", "other", "sizes", "history")
    project.write({f"contracts/{name}.yml": "fields: {id: {required: true}}" for name in names})
    project.write(
        {
            PATH: ("\ufeff" + FILES["column tests"].replace("\n", "\r\n").rstrip()).encode(),
            "seeds/sizes.csv": "id\n1\n",
            "snapshots/all.sql": f"{{% snapshot history %}} {snapshot} {{% endsnapshot %}}",
        }
    )
    generate(project, "generic")

    run = project.dbt("build")

    assert run.status == 0, run.output
    assert {f"failloud_{name}_id_required" for name in names} <= set(project.results())


@pytest.mark.parametrize(
    "text",
    [
        "models:\n  - {name: orders}\n",
        "models: [{name: orders}]\n",
        ORDERS + "    tests: [mine]\n",
        ORDERS + "    data_tests: []\n",
        ORDERS + "    tests: &shared\n      - mine\n  - name: other\n    tests: *shared\n",
        "models:\n  - name: other\n    tests: &a\n      - mine\n  - name: orders\n    tests: *a\n",
        "models:\n  - &base\n    name: orders\n  - <<: *base\n    name: other\n",
        "models:\n  - &a\n    name: other\n    tests:\n      - mine\n  - <<: *a\n    name: orders",
    ],
)
def test_an_entry_with_no_room_for_lines_gets_a_singular_test(project, text):
    project.write({PATH: text})
    assert generate(project, "generic") == text
    [test] = (project.root / "tests/failloud").iterdir()
    assert "failloud.required('id')" in test.read_text()
    assert project.findings("generate", "--check") == []
