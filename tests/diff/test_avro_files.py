"""Whole Avro files: defaults that cannot be used, and unions of several records."""

import json

import pytest

from tests.support import failloud


def record(name, *fields):
    return {"type": "record", "name": name, "fields": [{"name": "id", "type": "long"}, *fields]}


@pytest.fixture
def diff(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(old, new):
        (tmp_path / "old.avsc").write_text(json.dumps(old))
        (tmp_path / "new.avsc").write_text(json.dumps(new))
        return failloud("diff", "old.avsc", "new.avsc", "--format", "json")

    return run


@pytest.mark.parametrize(
    ("type_", "good", "bad"),
    [
        ("int", 7, 2**31),
        ("long", 7, 1.5),
        ("boolean", False, "false"),
        ("string", "", None),
        (["null", "double"], None, "high"),
        ({"type": "array", "items": "int"}, [1], ["1"]),
        ({"type": "enum", "name": "Size", "symbols": ["S"]}, "S", "M"),
        (record("Box"), {"id": 1}, {}),
    ],
)
def test_a_default_must_be_of_its_type(diff, type_, good, bad):
    sound, unsound = (
        record("Scan", {"name": "v", "type": type_, "default": d}) for d in (good, bad)
    )
    assert diff(record("Scan"), sound).status == 0
    refused = diff(record("Scan"), unsound)
    assert (refused.status, "the default of v" in refused.stderr) == (2, True)
    assert diff(unsound, unsound).status == 0


def test_a_change_belongs_to_its_own_record(diff):
    old = [record("Sent"), record("Lost")]
    new = [record("Sent"), record("Lost", {"name": "where", "type": "string"})]
    found = [(f["rule"], f["details"]["dataset"]) for f in diff(old, new).json["findings"]]
    assert found == [("required-field-added", "Lost")]
