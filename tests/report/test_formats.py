import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sarif_pydantic import Sarif

from failloud.core.errors import Place
from failloud.report import Excerpt, Finding, Report, formats
from failloud.report.formats import FORMATS
from tests.support import failloud

MODEL, CONTRACT = Place("models/my orders.sql", 9), Place("contracts/orders.yml", 7)
CAUSED = Report(
    [
        Finding("value-added", "note", CONTRACT, "status gains 'held'"),
        Finding("made-up", "warning", Place("a.sql"), "takes {0} and [a](1)"),
        Finding(
            "silent-else",
            "error",
            MODEL,
            "2 values become 'lost'",
            "name them",
            excerpt=Excerpt("  else 'lost'", 2, 13, "takes 'held'"),
            related=(CONTRACT, Place("models/sources.yml", 3)),
            cause=CONTRACT,
        ),
    ]
)


def render(report, format_, folder=""):
    return formats.render(report, format_, "error", lambda at: Place(folder + at.path, at.line))


def annotations(output):
    """(level, properties, message) of each line, decoded as a runner does it."""
    found = []
    for line in output.splitlines():
        head, message = line.removeprefix("::").split("::", 1)
        level, settings = head.split(" ", 1)
        pairs = (each.split("=", 1) for each in settings.split(","))
        found.append((level, {key: unquote(value) for key, value in pairs}, unquote(message)))
    return found


def places(format_, output):
    if format_ == "github":
        return [(each["file"], int(each["line"])) for _, each, _ in annotations(output)]
    document = json.loads(output)
    if format_ == "gitlab":
        return [(each["location"]["path"], each["location"]["lines"]["begin"]) for each in document]
    return [sarif_place(each["locations"][0]) for each in document["runs"][0]["results"]]


def sarif_place(location):
    physical = location["physicalLocation"]
    return unquote(physical["artifactLocation"]["uri"]), physical["region"]["startLine"]


@pytest.mark.parametrize("format_", ["github", "sarif", "gitlab"])
class TestCodeHosts:
    def test_errors_come_first_and_stand_at_their_cause_too(self, format_):
        output = render(CAUSED, format_, "dbt/")
        assert places(format_, output) == [
            ("dbt/models/my orders.sql", 9),
            ("dbt/contracts/orders.yml", 7),
            ("dbt/a.sql", 1),
            ("dbt/contracts/orders.yml", 7),
        ]
        assert "this change reaches dbt/models/my orders.sql:9" in output
        assert "takes 'held'" in output

    @pytest.mark.parametrize("start", [".", "analytics", "analytics/models", ".."])
    def test_paths_start_at_the_repository(self, format_, start, shop, monkeypatch):
        shop.git("init", "..")
        monkeypatch.chdir(shop.root.parent / start)
        result = shop.failloud("audit", "--format", format_)
        assert result.status == 1
        assert places(format_, result.stdout) == [("analytics/models/orders_by_state.sql", 4)]

    def test_outside_git_paths_start_at_the_working_folder(self, format_, shop, monkeypatch):
        monkeypatch.chdir(shop.root / "models")
        result = failloud("audit", "--format", format_)
        assert places(format_, result.stdout) == [("orders_by_state.sql", 4)]

    def test_a_contract_needs_no_project(self, format_, shop, monkeypatch):
        shop.git("init", "..")
        shop.write({"../specs/bare.yml": "fields: {id: {type: integer}}"})
        monkeypatch.chdir(shop.root.parent / "specs")
        result = failloud("lint", "bare.yml", "--format", format_)
        assert set(places(format_, result.stdout)) == {("specs/bare.yml", 1)}

    def test_no_findings_is_an_empty_report(self, format_):
        assert places(format_, render(Report([], ["Done."]), format_)) == []


def test_gitlab_merges_no_findings_even_of_two_projects():
    twice = Report([*CAUSED.findings, *CAUSED.findings])
    issues = [each for top in ("a/", "b/") for each in json.loads(render(twice, "gitlab", top))]
    assert len({issue["fingerprint"] for issue in issues}) == len(issues) == 16
    assert {issue["severity"] for issue in issues} == {"major", "minor", "info"}


def unknown_keys(value):
    if isinstance(value, list):
        return [key for item in value for key in unknown_keys(item)]
    if not hasattr(value, "model_extra"):
        return []
    return [*value.model_extra, *unknown_keys([item for _, item in value])]


def test_sarif_fits_the_object_model():
    log = Sarif.model_validate_json(render(CAUSED, "sarif"), strict=True)
    assert unknown_keys(log) == []
    (run,) = log.runs
    assert all(run.tool.driver.rules[each.rule_index].id == each.rule_id for each in run.results)
    for key in ("failloud/v1", "primaryLocationLineHash"):
        assert len({each.partial_fingerprints[key] for each in run.results}) == 4
    assert all(rule.full_description.text and rule.help.text for rule in run.tool.driver.rules)
    related = [
        [each.physical_location.artifact_location.uri for each in result.related_locations]
        for result in run.results[:2]
    ]
    assert related == [["contracts/orders.yml", "models/sources.yml"], ["models/my%20orders.sql"]]
    assert run.results[2].message.text == r"takes {{0}} and \[a\](1)"


def test_an_annotation_keeps_its_text():
    place, message = Place("::a,line=2::%0A.sql", 3), "100%0A sure, x::int"
    report = Report([Finding("r", "note", place, message, "do this")])
    assert annotations(render(report, "github")) == [
        ("notice", {"file": place.path, "line": "3", "title": "r"}, f"{message}\nhelp: do this")
    ]


_PARTS = ["::", "error", "#", "##[", "##vso[", "]", " ", "\t", "\n", "\r", "\u2028", "\udc80", "`"]


@given(st.lists(st.sampled_from(_PARTS), min_size=1, max_size=6).map("".join))
def test_no_text_becomes_a_command_to_the_runner(text):
    place, excerpt = Place(text), Excerpt(text, 0, len(text), text)
    finding = Finding("r", "error", place, text, text, notes=(text,), excerpt=excerpt)
    for format_ in FORMATS:
        output = render(Report([finding], [text], body=[text]), format_)
        lines = output.encode().decode().splitlines()
        commands = [line for line in lines if re.search(r"^\s*::", line)]
        assert len(commands) == (format_ == "github"), format_
        assert not re.search(r"##(vso)?\[", output), format_
    as_json = json.loads(render(Report([finding]), "json"))
    assert as_json["findings"][0]["message"] == text


def test_one_run_saves_every_format(shop, tmp_path):
    saves = [word for each in FORMATS for word in ("--save", each, tmp_path / "out" / each)]
    result = shop.failloud("audit", *saves)
    assert (result.status, result.stdout[:18]) == (1, "error[silent-else]")
    saved = {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}
    assert saved == {each: shop.failloud("audit", "--format", each).stdout for each in FORMATS}


@pytest.mark.parametrize("name", ["link", "kept/report", "."])
def test_a_file_that_cannot_be_saved_is_an_error(name, shop, tmp_path):
    (tmp_path / "kept").write_text("mine")
    (tmp_path / "link").symlink_to("kept")
    result = shop.failloud("audit", "--save", "json", tmp_path / name)
    assert result.status == 2
    assert str(tmp_path / name) in result.stderr
    assert (tmp_path / "kept").read_text() == "mine"


@pytest.mark.parametrize("command", [["audit"], ["lint"], ["explain"], ["explain", "--coverage"]])
def test_a_report_replaces_an_earlier_one_of_any_format(command, shop, tmp_path):
    for format_ in (*FORMATS, "text"):
        result = shop.failloud(*command, "--save", format_, tmp_path / "report.out")
        assert result.status in (0, 1), result.output


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.json", '{"findings": [], "summary": {}}'),
        ("rows.json", '[{"id": 1}]'),
        ("README.md", "### failloud\n"),
        ("notes.txt", "3 errors.\nFix them.\n"),
        ("Makefile", "all:\n"),
        ("scan.sarif", '{"runs": [{"tool": {"driver": {"name": "other"}}}]}'),
        ("failloud.yml", ""),
    ],
)
def test_a_file_that_is_no_report_is_kept(name, content, shop, tmp_path):
    (tmp_path / name).write_text(content)
    result = shop.failloud("audit", "--save", "json", tmp_path / name)
    assert (result.status, (tmp_path / name).read_text()) == (2, content)


def test_an_input_is_kept_even_if_it_looks_like_a_report(tmp_path):
    (tmp_path / "feed.yml").write_text("fields: {id: {type: integer}}")
    rows = tmp_path / "rows.json"
    rows.write_text("[]")
    respelt = tmp_path / ".." / tmp_path.name / rows.name
    result = failloud("gate", tmp_path / "feed.yml", rows, "--save", "json", respelt)
    assert (result.status, rows.read_text()) == (2, "[]")
    assert "this run reads it" in result.stderr
