import pytest

from tests.audit.shop import ORDERS, SHOP

STAR = "{{ dbt_utils.star(from=ref('ab')) }}"
PARENTS = {
    "models/ab.sql": "select 1 as a, 2 as b",
    "models/ba.sql": "select 2 as b, 1 as a",
    "models/staged.sql": f"""
        select status as state, case when id > 1 then 'big' else 'small' end as size from {ORDERS}
        """,
}


def lines_with(project, rule, sql):
    project.write(SHOP | PARENTS | {"models/m.sql": sql})
    return [each["line"] for each in project.findings("audit") if each["rule"] == rule]


@pytest.mark.parametrize(
    ("first", "second", "is_misaligned"),
    [
        ("a, b from t", "all\nselect b, a from u", True),
        ("a, b, 'x' as c from t", "\nselect b, a, null from u", True),
        ("* from {{ ref('ab') }}", "all\nselect * from {{ ref('ba') }}", True),
        (f"{STAR} from {{{{ ref('ab') }}}}", f"\nselect {STAR} from {{{{ ref('ba') }}}}", False),
        ("a, b from t", f"\nselect {STAR.replace('ab', 'ba')} from {{{{ ref('ba') }}}}", True),
        ("a, b from t", "all\nselect b as a, a as b from t", False),
        ("a, b from t", "all\nselect b, c from u", False),
        ("a, b from t", "all by name\nselect b, a from u", False),
        ("a, b from t", "all\nselect * from u", False),
        ("a, b from t", "-- failloud: allow union-misaligned mirrored\nselect b, a from u", False),
    ],
)
def test_a_union_with_the_same_names_in_another_order(project, first, second, is_misaligned):
    sql = f"select {first}\nunion {second}"
    assert lines_with(project, "union-misaligned", sql) == [3] * is_misaligned


@pytest.mark.parametrize(
    ("clause", "is_unknown"),
    [
        ("where state = 'payed'", True),
        ("where state not in ('lost', 'gone')", True),
        ("where size = 'huge'", True),
        ("join t on s.state in ('paid', 'gone')", True),
        ("join t on s.state = 'paid'", False),
        ("where upper(state) = 'PAID'", False),
        ("where state != ''", False),
        ("where state = 'soon' -- failloud: allow unknown-value next release", False),
        ("where state = 'soon' -- failloud: allow unknown-value(later) next release", True),
        ("union select 'all' as status from raw where status = 'new'", False),
    ],
)
def test_a_filter_for_a_value_that_the_column_cannot_hold(project, clause, is_unknown):
    sql = f"select 1 from {{{{ ref('staged') }}}} s\n{clause}"
    assert lines_with(project, "unknown-value", sql) == [2] * is_unknown


@pytest.mark.parametrize("form", ["count(*) filter (where {})", "count_if({})"])
def test_the_filter_of_an_aggregate(project, form):
    known, unknown = (form.format(f"state = '{value}'") for value in ("paid", "payed"))
    sql = f"select {known},\n{unknown}\nfrom {{{{ ref('staged') }}}}"
    assert lines_with(project, "unknown-value", sql) == [2]
