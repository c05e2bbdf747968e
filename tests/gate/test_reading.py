"""Every line is accounted for, and no value is bent to fit its type."""

import json

import duckdb
import pytest

import failloud

PARTS = "fields: {name: {type: string}, stock: {type: integer}, note: {type: string}}\n"
ROWS = "name,stock,note\nbolt,none,a\nnut,2,b\n"
EUROPEAN = "decimal_separator: ',', thousands_separator: '.'"


def verdict(inbox, content, name="feed.csv"):
    report = inbox.gate(content, "--format", "json", name=name).json
    return report["files"][0]["rows"], [(f["rule"], f["line"]) for f in report["findings"]]


@pytest.mark.parametrize(
    ("content", "settings", "line"),
    [
        ('"Stock\r\nof May",\r\n' + ROWS, "skip_lines: 2", 4),
        ('"Stock\nof May",\n' + ROWS, "skip_lines: 2", 4),
        ('Nails, "9 inch\n' + ROWS, "skip_lines: 1", 3),
        ("Stock\r\n" + ROWS, "skip_lines: 1", 3),
        ("Stock\n\n" + ROWS.replace("\n", "\r"), "skip_lines: 1", 4),
        ("sep=;\n" + ROWS.replace(",", ";"), "", 3),
        (ROWS.replace("note", '"note\n"').replace("\nb", "\r\nb").replace("\nn", "\r\nn"), "", 3),
        (ROWS.replace("\n", ",,\n"), "", 2),
        (ROWS.replace(",a", ',  "a, b" '), "", 2),
        (ROWS.replace(",b", ',"1 High St, Flat 2\nLeeds, UK, Earth"'), "", 2),
        (ROWS + "\t\n\x1a", "", 2),
        (ROWS + "Total,2,\n,,\n", "skip_last_lines: 1", 2),
        (ROWS + '\n"End" of file\n\n2 rows', "skip_last_lines: 2", 2),
    ],
)
def test_each_row_is_judged_at_its_line(inbox, content, settings, line):
    inbox.contract(PARTS + f"file: {{{settings}}}")
    assert verdict(inbox, content) == (2, [("wrong-type", line)])


@pytest.mark.parametrize("trailer", ["2 rows", "Total,all,"])
def test_a_trailer_names_its_setting(inbox, trailer):
    inbox.contract(PARTS)
    [finding] = inbox.problems(ROWS.replace("none", "1") + trailer)
    assert "skip_last_lines: 1" in finding["help"]


def test_a_row_in_place_of_the_trailer_warns(inbox):
    inbox.contract(PARTS + "file: {skip_last_lines: 1}")
    assert verdict(inbox, ROWS.replace("none", "1")) == (1, [("not-checked", 3)])


def test_a_nameless_column_with_a_value_is_unknown(inbox):
    inbox.contract(PARTS)
    assert verdict(inbox, "name,stock,note,\na,1,b,\na,1,b,c\n") == (2, [("unknown-column", 1)])


@pytest.mark.parametrize(
    "notes",
    [('"bent', "x", '4"'), ('"bent" a bit', "x", "y"), ('"', "x", "y"), ('"a\tb"', "x", "")],
)
def test_a_quote_hides_no_row_of_a_tsv(inbox, notes):
    inbox.contract(PARTS)
    content = "name\tstock\tnote\na\t1\t{}\nb\tnone\t{}\nc\t3\t{}\n".format(*notes)
    assert verdict(inbox, content, "feed.tsv") == (3, [("wrong-type", 3)])


def test_a_spreadsheets_tsv_keeps_its_line_breaks(inbox):
    inbox.contract(PARTS)
    assert verdict(inbox, 'name\tstock\tnote\r\na\t1\t"x\ny"\r\n', "feed.tsv") == (1, [])


def test_rows_between_stray_quotes_of_a_csv_warn(inbox):
    inbox.contract(PARTS)
    content = 'name,stock,note\na,1,"bent\nb,none,x\nc,3,4"\n'
    assert verdict(inbox, content) == (1, [("not-checked", 2)])
    inbox.contract(PARTS + "columns: partial")
    content = 'name,stock,note,"size\na,none,x,4"\nb,2,x,5\n'
    assert verdict(inbox, content) == (1, [("not-checked", 1)])


@pytest.mark.parametrize(
    ("type_", "settings", "good", "bad"),
    [
        (
            "integer",
            "",
            ["7", "-0", "+07", " 7 ", "7.0", "1e+05", "9223372036854775807"],
            ["7.000", "1_0", "+-1", "0b1", "4e2", "1.23457e+06", "1E+11", "1.00000000000000001"],
        ),
        (
            "integer",
            "",
            ["400", "1099511627775", "99999999999"],
            ["12e2", "1.234e7", "0xFFFFFFFFFF", "0xE8D4A50FFF", "9.9", "101.5"],
        ),
        ("integer", EUROPEAN, ["7.000", "9.007.199.254.740.993", "7,0"], ["0.500", "7,5", ".500"]),
        ("decimal", "", ["1.500", ".5", "-1e-3"], ["1_0.5", "+-1", "inf", "1e999"]),
        ("decimal", EUROPEAN, ["1.234,5", "12,5"], ["1,234.567", "1234.567", "1.2.345", "1..234"]),
        ("decimal", "thousands_separator: ','", ["12,34,567.5"], ["1.234,567", "1,2,345"]),
        ("decimal", "thousands_separator: ' '", ["1 234", "1\u00a0234", "1\u202f234"], ["1 23"]),
        (
            "timestamp",
            "",
            [
                *("0001-01-01", "2026/3/1 9:30", "2026-03-01T10:00Z", "2026-03-01 10:00+02"),
                *("2026-03-01 10:00:00.5 UTC", "2026-03-01 10:00:00 +0200"),
            ],
            [
                *("26-03-01 10:00:00.000", "20260-03-01", " epoch", "-infinity", "2026-03-01 10:"),
                *("2026-03-01 (BC)", "2026-03-01 10:00:00 PM", "-026-03-01"),
            ],
        ),
        (
            "timestamp",
            "timestamp_format: '%d/%m/%Y %H:%M:%S.%g'",
            ["01/02/0001 10:00:00.000"],
            ["01/02/26 10:00:00.000", "infinity"],
        ),
        ("time", "", ["9:30", "09:30:00.5"], ["9:", "2026-03-01 09:30"]),
    ],
)
def test_values_parse_strictly(inbox, type_, settings, good, bad):
    values = good + bad
    fields = "".join(f"  v{n}: {{type: {type_}}}\n" for n in range(len(values)))
    inbox.contract(f"file: {{{settings}}}\nfields:\n{fields}")
    found = inbox.problems("|".join(f"v{n}" for n in range(len(values))) + "\n" + "|".join(values))
    assert [each["details"]["values"][0]["value"] for each in found] == bad


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"x": ",]"}\r\r{"x": 1}\r', (2, [("wrong-type", 3)])),
        ('{"x": "a"}\n{"x": "b",}\n', (None, [("unreadable-file", 2)])),
    ],
)
def test_each_line_of_json_lines_is_json(inbox, content, expected):
    inbox.contract("fields: {x: {type: string}}")
    assert verdict(inbox, content, "feed.jsonl") == expected


def test_separators_do_not_apply_to_json_numbers(inbox):
    inbox.contract(
        f"file: {{{EUROPEAN}}}\nfields: {{x: {{type: decimal, constraints: {{max: 2}}}}}}"
    )
    assert verdict(inbox, '{"x": 1.234}\n{"x": 1.5}\n', "feed.jsonl") == (2, [])


@pytest.mark.parametrize(
    ("field", "value", "rules"),
    [
        ("type: string, constraints: {not_in_future: true}", "2001-01-01", []),
        ("type: string, constraints: {not_in_future: true}", "2999-01-01", ["not_in_future"]),
        ("type: string, constraints: {not_in_future: true}", "01/02/99", ["not_in_future"]),
        ("constraints: {min: 0}", "1_000", ["wrong-type"]),
    ],
)
def test_the_gate_and_validate_read_text_alike(inbox, field, value, rules):
    inbox.contract(f"fields: {{x: {{{field}}}}}")
    assert [each["rule"] for each in inbox.problems(f"x\n{value}\n")] == rules
    found = []
    try:
        failloud.validate({"x": value}, failloud.load_contract("applicants.yml"))
    except failloud.ContractViolation as error:
        found = [each.rule for each in error.violations]
    assert found == rules


def test_a_number_is_not_said_to_be_in_the_past(inbox):
    inbox.contract("fields: {x: {type: integer, constraints: {not_in_future: true}}}")
    assert [each["rule"] for each in inbox.problems("x\n1\n")] == ["not-checked"]
    with pytest.warns(UserWarning, match="was not checked"):
        failloud.validate({"x": 1}, failloud.load_contract("applicants.yml"))


@pytest.mark.parametrize(
    ("rule", "rows"),
    [
        ("constraints: {min: 0}", [2, 4]),
        ("constraints: {max: 9}", [2, 3]),
        ("constraints: {multiple_of: 1}", [2, 3, 4]),
        ("unit: cents", [2]),
    ],
)
def test_nan_in_parquet_is_within_no_bound(inbox, rule, rows):
    inbox.contract(f"fields: {{x: {{type: double, {rule}}}}}")
    duckdb.sql("select unnest(['1', 'nan', 'inf', '-inf', null])::double as x").to_parquet("made")
    [finding] = inbox.problems((inbox.root / "made").read_bytes(), name="feed.parquet")
    assert finding["details"]["lines"] == rows


@pytest.mark.parametrize("name", ["feed.csv", "feed.jsonl"])
def test_a_wide_files_rules_reach_across_its_columns(inbox, name):
    names = [f"f{n}" for n in range(410)]
    fields = dict.fromkeys(names, "type: integer")
    fields["f0"] += ", constraints: {min: 5}, where: \"F409 = 1 and 'it''s' <> ''\""
    fields["f150"] += ", unique: true"
    listed = "".join(f"  {each}: {{{field}}}\n" for each, field in fields.items())
    inbox.contract(f"fields:\n{listed}checks: [{{holds: f1 <= f408}}]\n")
    rows = [dict.fromkeys(names, 1) | change for change in ({"f409": 0}, {"f1": 2, "f205": "x"})]
    lines = ["", *map(json.dumps, rows)]
    if name.endswith("csv"):
        lines = [",".join(map(str, line)) for line in (names, *(row.values() for row in rows))]
    count, found = verdict(inbox, "\n".join(lines), name)
    assert count == 2
    assert sorted(found) == [("holds", 3), ("min", 3), ("unique_key", 2), ("wrong-type", 3)]
