"""What the drill advises does catch the faults that it missed."""

import yaml

from tests.drill.projects import DEMO_DATA, HIRE, HIRE_DATA, built, demo_files, outcomes

INCIDENTS = [
    ("checkout.orders", "status", "new-value"),
    ("shipping.shipments", "return_shipping_cost_cents", "zeroed"),
    ("billing.payments", "amount", "scaled"),
]


def test_the_demo_misses_its_incidents_until_it_has_learnt(project):
    project.write(demo_files(with_contracts=False))
    built(project, DEMO_DATA)

    def drilled():
        faults = [word for *_, fault in INCIDENTS for word in ("--fault", fault)]
        found = outcomes(project.failloud("drill", "--format", "json", *faults).json)
        return [found[incident] for incident in INCIDENTS]

    assert drilled() == ["missed"] * 3
    assert project.failloud("learn").status == project.failloud("generate").status == 0
    assert drilled() == ["caught"] * 3


def filled(contract, shop, table):
    """With each word in capitals replaced, as a user would, by what is true of the data."""
    [field] = yaml.safe_load(contract).get("fields", [None])
    counted = f"coalesce({field} = 0, false)" if "zero_share" in contract else f"{field} is null"
    figures = {
        "LEAST": f"min({field})",
        "MOST": f"max({field})",
        "VALUES": f"string_agg(distinct {field}, ', ')",
        "PATTERN": f"string_agg(distinct {field}, '|')",
        "SHARE": f"ceil(100 * avg(({counted})::int))::int || '%'",
        "TABLE.COLUMN": "min('hire.stations.station_id')",
        "ROWS": "count(*)",
        "KEY": "min('station_id')",
    }
    for word, figure in figures.items():
        if word in contract:
            [(value,)] = shop.sql(f"select {figure} from {table}")
            contract = contract.replace(word, str(value))
    return contract


def merged(contracts):
    whole = {"fields": {}}
    for contract in map(yaml.safe_load, contracts):
        for field, keys in contract.pop("fields", {}).items():
            own = whole["fields"].setdefault(field, {})
            constraints = own.get("constraints", {}) | keys.get("constraints", {})
            own |= keys | ({"constraints": constraints} if constraints else {})
        whole |= contract
    return whole


def test_the_suggested_lines_pass_today_and_catch_each_miss(project):
    untested = "sources: [{name: hire, schema: main, tables: [{name: trips}, {name: stations}]}]"
    project.write(
        HIRE | {"models/properties.yml": untested, "tests/each_day_earns.sql": "select 1 limit 0"}
    )
    built(project, HIRE_DATA)
    missed = [each["details"] for each in project.findings("drill")]
    assert len({(each["relation"], each["fault"]) for each in missed}) == 14
    for table in ("trips", "stations"):
        own = (each for each in missed if each["relation"] == f"hire.{table}")
        contract = merged(filled(each["contract"], project, table) for each in own)
        project.write({f"contracts/{table}.yml": yaml.safe_dump(contract)})
    assert project.failloud("generate").status == 0

    after = project.failloud("drill", "--format", "json").json
    assert after["findings"] == []
    keys = [(each["relation"], each["field"], each["fault"]) for each in missed]
    assert {key: outcomes(after)[key] for key in keys} == dict.fromkeys(keys, "caught")
