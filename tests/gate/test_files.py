"""Layouts, and files as vendors really write them."""

import gzip
import json

import duckdb
import pytest

from tests.support import failloud

CONTRACT = """
    fields:
      id: {type: integer, required: true}
      zip: {type: string, constraints: {pattern: '\\d{5}'}}
      amount: {type: decimal, constraints: {max: 2000}}
      day: {type: date, constraints: {max: 2026-02-28}}
    """
CLEAN = "id,zip,amount,day\n1,00501,1500.5,2026-02-01\n2,10001,3,2026-02-03\n"
LATE = CLEAN + "3,10002,4,2026-03-01\n"
OBJECT = '{"id": 1, "zip": "00501", "amount": 1.5, "day": "2026-02-01"}\n'


@pytest.fixture(autouse=True)
def _contract(inbox):
    inbox.contract(CONTRACT)


def places(findings):
    return [(each["rule"], each["line"]) for each in findings]


def parquet(inbox, select):
    duckdb.sql(select).to_parquet(str(inbox.root / "made"))
    return (inbox.root / "made").read_bytes()


@pytest.mark.parametrize(
    ("save", "name"),
    [
        (str.encode, "feed.csv"),
        (str.encode, "day=1 [a]*'.CSV"),
        (lambda text: text.encode("utf-8-sig"), "feed.csv"),
        (lambda text: text.replace("\n", "\r\n"), "feed.csv"),
        (lambda text: text.replace("\n", "\r"), "feed.csv"),
        (lambda text: text.replace("\n", "\r\n", 1), "feed.csv"),
        (lambda text: text.replace(",", ";"), "feed.csv"),
        (lambda text: text.replace(",", "\t"), "feed.tsv"),
        (lambda text: text.replace("id,zip", ' ID , "Zip"'), "feed.csv"),
        (lambda text: text + "\n,,,\n  \n", "feed.csv"),
        (lambda text: text.strip(), "feed.csv"),
        (lambda text: gzip.compress(text.encode()), "feed.csv.gz"),
    ],
)
def test_a_file_saved_another_way_has_the_same_verdict(inbox, save, name):
    assert inbox.problems(save(CLEAN), name=name) == []
    assert places(inbox.problems(save(LATE), name=name)) == [("max", 4)]


def test_lines_count_blank_ones_and_breaks_inside_quotes(inbox):
    text = '\nid,zip,amount,day\n\n1,"a\nb",1,\n,,,\n,00501,1,\n'
    assert places(inbox.problems(text)) == [("pattern", 4), ("required", 7)]


@pytest.mark.parametrize(
    ("content", "name", "line", "cause"),
    [
        ("", "feed.csv", 1, "empty"),
        ("\ufeff\r\n\r\n", "feed.csv", 1, "empty"),
        ("", "feed.jsonl", 1, "empty"),
        ("", "feed.parquet", 1, "not a whole Parquet file"),
        ("id,zip,amount,day\n", "feed.csv", 1, "no rows"),
        (CLEAN + "3,10002,4,2026-01-01,x\n", "feed.csv", 4, "has 5 fields, and the header has 4"),
        (CLEAN + "3,10002,4,2026-01-01,\n", "feed.csv", 4, "has 5 fields"),
        (CLEAN + '3,"1\n2",4,\n4,10002', "feed.csv", 6, "has 2 fields"),
        (CLEAN + '3,"10002,4,\n4,10002,4,\n', "feed.csv", 4, "quotes"),
        (CLEAN.encode() + b"3,caf\xe9,4,\n", "feed.csv", 4, "not utf-8 text"),
        (CLEAN.encode("utf-16"), "feed.csv", 1, "not utf-8 text"),
        (gzip.compress(CLEAN.encode())[:-6], "feed.csv.gz", 4, "truncated"),
        (CLEAN, "feed.csv.gz", 1, "damaged"),
        (CLEAN + "x" * 3_000_000, "feed.csv", 4, "over the limit"),
        (CLEAN.partition("\n")[2], "feed.csv", 1, "names none of the contract's columns"),
        (OBJECT + "\n{id: 2}\n", "feed.jsonl", 3, "not JSON"),
        (OBJECT + "[1]\n", "feed.jsonl", 2, "not a JSON object"),
        (OBJECT + '{"id": 1, "id": 2}\n', "feed.jsonl", 2, "the key `id` 2 times"),
        (OBJECT.encode() + b'{"zip": "\xe9"}\n', "feed.jsonl", 2, "not utf-8 text"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_malformed_file_is_rejected_at_its_line(inbox, content, name, line, cause):
    [finding] = inbox.problems(content, name=name)
    assert (finding["rule"], finding["path"], finding["line"]) == ("unreadable-file", name, line)
    assert cause in finding["message"]


@pytest.mark.parametrize(
    ("save", "setting"),
    [
        (lambda text: "Export of today\n\n" + text, "skip_lines: 2"),
        (lambda text: text.encode("utf-16"), "encoding: utf-16"),
        (lambda text: text.replace(",", "~"), "delimiter: '~'"),
        (lambda text: text.replace(",3,", ",NA,"), "null_values: ['', NA]"),
        (lambda text: text.replace(",", ";").replace(".", ","), "decimal_separator: ','"),
        (lambda text: text.replace("1500.5", '"1,500.5"'), "thousands_separator: ','"),
        (lambda text: text.replace("2026-", "26/").replace("-", "/"), "date_format: '%y/%m/%d'"),
    ],
)
def test_another_spelling_names_the_setting_that_reads_it(inbox, save, setting):
    [finding] = inbox.problems(save(CLEAN))
    assert setting.partition(":")[0] in finding["help"]
    inbox.contract(CONTRACT + f"file: {{{setting}}}")
    assert inbox.problems(save(CLEAN)) == []
    assert [each["rule"] for each in inbox.problems(save(LATE))] == ["max"]


@pytest.mark.parametrize(
    "row",
    [
        *("1.5,,,", "0x10,,,", "1.23457E+11,,,", "1,,nan,"),
        *("1,,,01/02/26", "1,,,2026-02-01 10:00", "1,,,2026-02-30", "1,,,epoch"),
    ],
)
def test_a_value_that_duckdb_would_bend_is_of_the_wrong_type(inbox, row):
    assert places(inbox.problems(CLEAN + row)) == [("wrong-type", 4)]


@pytest.mark.parametrize(
    ("header", "settings", "expected"),
    [
        ("id,tier,zip,amount,day", "", {"unknown-column": "error"}),
        ("id,tier,zip,amount,day", "columns: complete", {"unknown-column": "warning"}),
        ("id,tier,zip,amount,day", "columns: partial", {}),
        ("id,zip,amount", "columns: partial", {"missing-column": "error"}),
        ("id,zip,amount,day,ZIP", "columns: partial", {"repeated-column": "error"}),
        ("zip,id,amount,day", "", {"reordered-columns": "error"}),
        ("zip,id,amount,day", "file: {order: any}", {}),
        ("zip,id,amount,day", "columns: partial", {}),
    ],
)
def test_the_layout_is_held_to_the_contract(inbox, header, settings, expected):
    inbox.contract(CONTRACT + settings)
    values = {"id": "1", "zip": "00501", "amount": "1", "day": "2026-01-01"}
    row = ",".join(values.get(name, "x") for name in header.split(","))
    found = inbox.problems(f"{header}\n{row}\n")
    assert {each["rule"]: each["severity"] for each in found} == expected


def test_the_layouts_stand_side_by_side(inbox):
    output = inbox.gate("id,tier,zip,amount,day\n1,a,00501,1,\n").stdout
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert rows[3:6] == ["= 1. id integer | 1. id", "= | 2. tier <-", "= 2. zip string | 3. zip"]


def test_json_keys_and_kinds_are_checked_on_every_line(inbox):
    lines = OBJECT + '\n{"id": "2"}\n{"id": 3, "zip": 10001}\n{"id": 4, "tier": 1}\n'
    found = inbox.problems(gzip.compress(lines.encode()), name="feed.jsonl.gz")
    assert places(found) == [("wrong-type", 3), ("wrong-type", 4), ("unknown-column", 5)]


def test_a_parquet_files_types_are_its_fingerprint(inbox):
    select = "select 1::uinteger as id, {} as zip, 2 as amount, date '2026-01-01' as day"
    sound = parquet(inbox, select.format("'00501'"))
    assert inbox.problems(gzip.compress(sound), name="feed.parquet.gz") == []
    [finding] = inbox.problems(parquet(inbox, select.format(10001)), name="feed.parquet")
    assert finding["message"] == "zip must be text, and is INTEGER"
    assert places(inbox.problems(sound[:-20], name="feed.parquet")) == [("unreadable-file", 1)]


@pytest.mark.parametrize(
    "where", ["iff(id > 1, true, false)", "region = 'EU'", "exists (from 'x.csv')"]
)
def test_a_where_that_needs_more_than_the_file_is_reported(inbox, where):
    inbox.write("x.csv", "a\n1\n")
    inbox.contract(f'columns: partial\nfields: {{id: {{required: true, where: "{where}"}}}}')
    [finding] = inbox.problems(CLEAN)
    assert (finding["rule"], finding["path"]) == ("not-checked", "applicants.yml")


@pytest.mark.parametrize("name", ["absent.csv", "book.xlsx"])
def test_a_file_that_cannot_be_tried_stops_the_run_before_any_is_moved(inbox, name):
    inbox.write("book.xlsx", "PK")
    result = failloud("gate", "applicants.yml", inbox.write("a.csv", LATE), name, "--quarantine=q")
    assert (result.status, result.stdout) == (2, "")
    assert name in result.stderr
    assert (inbox.root / "a.csv").exists()


@pytest.mark.parametrize(
    ("amount", "rules"), [("1.500", []), ("1.500,25", []), ("1.50", ["wrong-type"])]
)
def test_a_thousands_separator_groups_only_thousands(inbox, amount, rules):
    inbox.contract(CONTRACT + "file: {decimal_separator: ',', thousands_separator: '.'}")
    found = inbox.problems(f"id;zip;amount;day\n1;00501;{amount};\n")
    assert [each["rule"] for each in found] == rules


@pytest.mark.parametrize(("key", "severity"), [("id", "error"), ("amount", "warning")])
def test_objects_may_all_lack_only_an_optional_key(inbox, key, severity):
    members = {name: value for name, value in json.loads(OBJECT).items() if name != key}
    [finding] = inbox.problems(json.dumps(members), name="feed.jsonl")
    assert (finding["rule"], finding["severity"]) == ("missing-column", severity)


def test_a_report_is_never_saved_over_a_delivery(inbox):
    result = inbox.gate(CLEAN, "--save", "json", inbox.write("other.csv", CLEAN))
    assert result.status == 2
    assert (inbox.root / "other.csv").read_text() == CLEAN
