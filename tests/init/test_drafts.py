import pytest
import yaml

from tests.support import DbtProject


def drafted(tmp_path, column):
    """The draft for a model whose one column has this YAML, and what init printed."""
    entry = f"models: [{{name: m, columns: [{{name: c, {column}}}]}}]"
    shop = DbtProject(tmp_path, {"models/m.sql": "select 1 as c", "models/m.yml": entry})
    output = shop.failloud("init").stdout
    assert shop.failloud("generate").status == 0
    file = tmp_path / "contracts/m.yml"
    return yaml.safe_load(file.read_text()) if file.exists() else {}, output


@pytest.mark.parametrize(
    ("test", "field"),
    [
        ("not_null", "{required: true}"),
        (
            "unique: {config: {severity: warn, where: a > 1}}",
            "unique: {severity: warn, where: a > 1}",
        ),
        ("not_null: {error_if: '>5'}", "required: {tolerate: 5}"),
        (
            "accepted_values: {arguments: {values: ['NO', '010', 'a, b']}}",
            "constraints: {allowed_values: ['NO', '010', 'a, b']}",
        ),
        ("accepted_values: {values: [1]}", "{type: number, constraints: {allowed_values: [1]}}"),
        (
            "accepted_values: {values: ['TRUE'], quote: false}",
            "{type: boolean, constraints: {allowed_values: [true]}}",
        ),
        ("relationships: {to: ref('m'), field: c}", "constraints: {references: m.c}"),
        ("dbt_utils.accepted_range: {min_value: 0}", "{type: number, constraints: {min: 0}}"),
        ("dbt_utils.accepted_range: {min_value: 0, inclusive: false}", ""),
        ("dbt_utils.accepted_range: {min_value: 2, max_value: 1}", ""),
        ("relationships: {to: ref('gone'), field: c}", ""),
        ("not_null: {where: '{{ var(1) }}'}", ""),
        ("not_null: {config: {enabled: false}}", ""),
    ],
)
def test_a_test_becomes_the_same_rule_or_none(tmp_path, test, field):
    draft, _ = drafted(tmp_path, f"data_tests: [{test}]")
    assert draft.get("fields", {}).get("c") == yaml.safe_load(field)


def test_a_contradiction_is_reported_and_not_copied(tmp_path):
    column = "description: One of a|b., tests: [accepted_values: {values: [a, c]}]"
    draft, output = drafted(tmp_path, column)
    assert draft == {"model": "m", "fields": {"c": {"constraints": {"allowed_values": ["a", "c"]}}}}
    assert "models/m.yml:1: not copied" in output


@pytest.fixture
def shop(tmp_path):
    files = {
        "packages.yml": "",
        "models/docs.md": "{% docs status %}\nOne of placed|paid.\n{% enddocs %}",
        "models/staged.sql": "select id, status as state from {{ source('shop', 'orders') }}",
        "models/off.sql": "{{ config(enabled=var('on', false)) }} select 1 as id",
        "models/signs.sql": """
            select id, case state when 'placed' then 1 when 'paid' then 2 else 3 end as step
            from {{ ref('staged') }}
            """,
        "models/schema.yml": """
            sources:
              - name: shop
                schema: main
                tables:
                  - name: orders
                    columns:
                      - {name: id, data_tests: [unique]}
                      - {name: status, description: '{{ doc("status") }}'}
            models:
              - {name: staged, columns: [{name: id, data_tests: [not_null]}]}
              - {name: "off", columns: [{name: id, data_tests: [not_null]}]}
            """,
    }
    return DbtProject(tmp_path, files)


def test_mapped_columns_come_first_and_the_limit_holds(shop):
    def contracts():
        return sorted(file.stem for file in (shop.root / "contracts").iterdir())

    assert "mappings read status" in shop.failloud("init", "--limit", 1).stdout
    shop.failloud("init", "--limit", 1)
    assert contracts() == ["shop__orders"]
    assert "1 disabled" in shop.failloud("init", "--all").stdout
    assert contracts() == ["shop__orders", "staged"]


def test_a_doc_block_warns_in_dbt(shop):
    shop.sql("create table orders as select 1 as id, 'lost' as status")
    shop.failloud("init")
    shop.failloud("generate")
    assert shop.dbt("deps").status == 0
    build = shop.dbt("build")
    assert build.status == 0, build.output
    assert "WARN=1" in build.stdout
    assert "'lost'" in build.stdout


def test_init_points_at_learn_and_lint_asks_its_drafts_only_for_an_owner(shop):
    steps = shop.failloud("init").stdout.partition("Next steps:")[2]
    commands = ["dbt deps", "failloud learn", "failloud generate", "dbt build"]
    assert sorted(commands, key=steps.index) == commands
    assert [finding["rule"] for finding in shop.findings("lint")] == ["missing-owner"]
