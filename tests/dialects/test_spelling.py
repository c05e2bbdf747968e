"""On Snowflake, a name resolves to the column that the relation has."""

import json

from sqlglot import exp

from tests.dialects import OfflineProject
from tests.dialects.parsing import parse
from tests.dialects.test_macros import check, printed

COLUMNS = ["lower", "UPPER", "unitPrice", "ORDERID", "both", "BOTH", "SHIP TO", "at", "shop", "doc"]
CHECKS = {
    "required('lower')": {"lower"},
    "required('LOWER')": {"lower"},
    "required('upper')": {"UPPER"},
    "required('unitprice')": {"unitPrice"},
    "required('OrderId')": {"ORDERID"},
    "required('both')": {"BOTH"},
    "required('\"both\"')": {"both"},
    "required('ship to')": {"SHIP TO"},
    "required('gone')": {"GONE"},
    "references('upper', source('main', 'orders'), 'lower')": {"UPPER", "lower"},
    "drift('lower', time='at', by='shop')": {"lower", "at", "shop"},
    "transitions('lower', 'shop', 'at', ['a', 'b'])": {"lower", "at", "shop"},
}


def test_each_name_is_spelt_as_the_relation_has_it(tmp_path):
    calls = {check([rule]): names for rule, names in CHECKS.items()}
    calls[check(["required('upper')"], "lookback={'time': 'at', 'days': 3}")] = {"UPPER", "at"}
    calls[check(["required('doc.a')"], "members={'doc.a': {'path': ['doc', 'a']}}")] = {"doc"}
    files = {f"tests/t{number}.sql": printed(call) for number, call in enumerate(calls)}
    files["models/sources.yml"] = "sources: [{name: main, tables: [{name: orders}]}]"
    files["columns.json"] = json.dumps({"orders": dict.fromkeys(COLUMNS, "text")})

    compiled = OfflineProject("snowflake", tmp_path, files).compile()

    found = {}
    for number, call in enumerate(calls):
        columns = parse(compiled[f"t{number}"], "snowflake").find_all(exp.Column)
        names = {each.name for each in columns if each.table in ("checked", "referenced")}
        found[call] = {name for name in names if not name.startswith(("MEMBER_", "*"))}
    assert found == calls
