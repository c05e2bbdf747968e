"""DuckDB is the oracle: for the values that reach an ELSE, and for what `--fix` leaves alone."""

from collections import Counter

import duckdb
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.audit.shop import MODEL, ORDERS, SHOP

VALUES = ["placed", "paid", "Paid", " held", "lost", "won't"]
SUBJECTS = ["status", "status", "lower(status)", "trim(status)", "upper(trim(status))"]
FILTERS = ["true", "status is not null", "status <> 'lost'", "lower(status) not like 'pa%'"]
FALLBACK = "'retail'"

literals = st.sampled_from([*VALUES, "held", "PAID"]).map(
    lambda v: "'" + v.replace("'", "''") + "'"
)
lists = st.lists(literals, min_size=1, max_size=2).map(", ".join)
questions = st.one_of(
    literals.map("= {}".format),
    lists.map("in ({})".format),
    st.sampled_from(["like 'p%'", "like '_ost'", "ilike 'PA%'", "is null", "in ('lost', null)"]),
    st.sampled_from(["not in ('paid', 'lost', 'placed')", "not in ('paid', null)"]),
)


@st.composite
def mappings(draw):
    subject = draw(st.sampled_from(SUBJECTS))
    form = draw(st.sampled_from(["simple", "searched", "if"]))
    asked = draw(st.lists(literals if form == "simple" else questions, min_size=1, max_size=3))
    arms = list(zip(asked, ["'open'", "'done'", "'late'"], strict=False))
    if form == "if":
        calls = "".join(f"if({subject} {question}, {result}, " for question, result in arms)
        return calls + FALLBACK + ")" * len(arms)
    head, each = (subject, "") if form == "simple" else ("", subject)
    whens = " ".join(f"when {each} {question} then {result}" for question, result in arms)
    return f"case {head} {whens} else {FALLBACK} end"


@st.composite
def queries(draw):
    inner, outer = draw(st.sampled_from(FILTERS)), draw(st.sampled_from(FILTERS))
    column = draw(st.sampled_from(["*", "id, status", "id, lower(status) as status"]))
    tables = draw(
        st.sampled_from(
            [
                "staged",
                "staged left join ids on staged.id = ids.n and status = 'paid'",
                "ids left join staged on staged.id = ids.n",
                "ids left join staged on staged.id = ids.n and status <> 'placed'",
            ]
        )
    )
    return (
        f"with staged as (select {column} from {ORDERS} where {inner}),\n"
        "ids as (select unnest(range(9)) as n)\n"
        f"select status, {draw(mappings())} as state from {tables} where {outer}"
    )


def test_the_audit_agrees_with_duckdb(project):
    database = duckdb.connect(config={"threads": 1})
    seen = Counter()

    def rows():
        return Counter(database.sql(project.read(MODEL).replace(ORDERS, "orders")).fetchall())

    def elses(*flags):
        return [f for f in project.findings("audit", *flags) if f["rule"] == "silent-else"]

    @settings(max_examples=120)
    @given(queries(), st.booleans())
    def check(sql, is_required):
        field = f"{{required: {is_required}, constraints: {{allowed_values: {VALUES}}}}}"
        project.write(SHOP | {"contracts/orders.yml": f"fields: {{status: {field}}}", MODEL: sql})
        database.execute(
            "create or replace table orders as select unnest(range(len($1))) id, unnest($1) status",
            [VALUES + [None] * (not is_required)],
        )
        before = rows()

        [finding] = elses("--all", "--strict")
        if "values" in finding["details"]:
            # An arm that takes every new value is reported in place of the ELSE.
            fallback = finding["details"]["fallback"]
            reached = {status for status, state in before if f"'{state}'" == fallback} - {None}
            assert set(finding["details"]["values"]) == reached
            seen["named"] += 1
        elses("--fix", "--strict")
        assert rows() == before
        seen["fixed"] += project.read(MODEL) != sql
        seen["all"] += 1

    check()
    assert seen["named"] > 0.8 * seen["all"], seen
    assert seen["fixed"] > 0.4 * seen["all"], seen
