"""How `check` reads a relation: which columns, how often, and under which spelling."""

import json
import re

import pytest

from tests.support import DbtProject

RULES = """
    {% set rules = [] %}
    {% for name in ['c1', 'c2', 'c3'] %}
        {% do rules.extend([
            failloud.required(name), failloud.min(name, 1),
            failloud.max(name, 2), failloud.one_of(name, [1, 3]),
        ]) %}
    {% endfor %}
    """
WIDE = ", ".join(f"n as c{number}" for number in range(80))
RELATIONS = {
    "wide": f"table wide as select {WIDE} from range(4) as numbers (n)",
    "renamed": "view renamed as select c4 as c1, c5 + 0 as c2, c3 from wide",
    "joined": "view joined as select c1, a.c2, b.c3 from wide a left join wide b using (c1)",
}
# name: (relation, config, argument of check, scans)
TESTS = {
    "table": ("wide", "", "", 12),
    "plain_view": ("renamed", "", "", 12),
    "join": ("joined", "", "", 1),
    "argument": ("wide", "", ", plan='one_scan'", 1),
    "meta": ("joined", "{{ config(meta={'failloud_plan': 'per_rule'}) }}", "", 12),
}


def sources(*tables):
    return json.dumps({"sources": [{"name": "main", "tables": [{"name": t} for t in tables]}]})


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    tests = {
        f"tests/{name}.sql": f"{RULES}{config}"
        f"{{{{ failloud.check(source('main', '{relation}'), rules{argument}) }}}}"
        for name, (relation, config, argument, _) in TESTS.items()
    }
    project = DbtProject(
        tmp_path_factory.mktemp("plan"), tests | {"models/sources.yml": sources(*RELATIONS)}
    )
    project.sql(";".join(f"create {each}" for each in RELATIONS.values()))
    project.dbt("test")
    return project


@pytest.mark.parametrize("name", TESTS)
def test_each_plan_finds_the_same_rows_in_only_the_columns_it_needs(shop, name):
    result = shop.results()[name]
    _, sql = result["compiled_code"].split("-- failloud check: ")[1].split("\n", 1)
    assert result["failures"] == 12
    assert sql.count(" as checked") == TESTS[name][-1]
    assert set(re.findall(r'checked\.\S+?"|\*(?!\))', sql)) == {f'checked."c{n}"' for n in "123"}


def test_a_bound_on_integers_reaches_the_scan_with_no_search_for_nan(shop):
    shop.sql("insert into wide (c0) values (0)")  # without a NULL, statistics alone rule NaN out
    [(_, plan)] = shop.sql(f"explain (format json) {shop.results()['table']['compiled_code']}")
    assert {"(c1 < 1)", "(c1 > 2)"} <= set(re.findall(r'"Filters": "(.*)"', plan))


@pytest.mark.needs("cased_names")
def test_a_name_in_mixed_case_resolves_whether_or_not_its_column_was_quoted(warehouse):
    check = """{{ failloud.check(source('main', 'orders'), [
        failloud.required('unitPrice'), failloud.required('OrderId'),
        failloud.references('unitPrice', source('main', 'orders'), 'OrderId'),
    ]) }}"""
    project = warehouse({"models/sources.yml": sources("orders"), "tests/names.sql": check})
    project.sql('create table orders as select 1 as "unitPrice", cast(null as int) as OrderId')
    project.dbt("test")
    assert project.results()["names"]["failures"] == 2
