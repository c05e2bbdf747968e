"""Runs the titled cases in fixtures/, each in the project of shop.py.

`# title:` starts a case, `# args:` gives flags, and `# file:` starts a file other than the model.
`--> rule severity key=value` ends each line that must have a finding; no other line may have one.
A key is one of `details`, or `says`, for words of the message joined by `_`.
"""

import re
from pathlib import Path

import pytest

from tests.audit.shop import MODEL, ORDERS, SHOP

FIXTURES = Path(__file__).parent / "fixtures"


def cases():
    for file in sorted(FIXTURES.rglob("*.sql.txt")):
        name = file.name.removesuffix(".sql.txt")
        for case in file.read_text().split("# title: ")[1:]:
            title, _, body = case.partition("\n")
            yield pytest.param(body.replace("$orders", ORDERS), id=f"{name}: {title}")


def read_case(body):
    files, arguments, expected, path = {}, [], [], MODEL
    for line in body.strip().split("\n"):
        if directive := re.fullmatch(r"# (file|args): (.*)", line):
            path = directive[2] if directive[1] == "file" else path
            arguments += directive[2].split() if directive[1] == "args" else []
            continue
        code, *marks = line.split(" --> ")
        files[path] = files.get(path, "") + code + "\n"
        for rule, severity, *pairs in map(str.split, marks):
            place = (path, files[path].count("\n"), rule, severity)
            expected.append((place, dict(pair.split("=") for pair in pairs)))
    return files, arguments, sorted(expected, key=lambda mark: mark[0])


def place_of(finding):
    return tuple(finding[key] for key in ("path", "line", "rule", "severity"))


@pytest.mark.parametrize("body", list(cases()))
def test_case(project, body):
    files, arguments, expected = read_case(body)
    project.write(SHOP | files)

    findings = sorted(project.findings("audit", *arguments), key=place_of)

    messages = [finding["message"] for finding in findings]
    assert list(map(place_of, findings)) == [place for place, _ in expected], messages
    for finding, (_, details) in zip(findings, expected, strict=True):
        assert details.pop("says", "").replace("_", " ") in finding["message"]
        for key, wanted in details.items():
            found = finding["details"].get(key, "unknown")
            assert (",".join(map(str, found)) if isinstance(found, list) else found) == wanted
