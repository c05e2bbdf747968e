"""JUnit XML, which CI systems show as test results."""

import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from failloud.core.errors import Place
from failloud.report.finding import Finding, Report, Severity, worst_first
from failloud.report.text import printable

_NONCHARACTERS = re.compile("[\ufffe\uffff]")


def render(report: Report, fail_on: Severity) -> str:
    """A case for each finding and each rule that passed. Only what fails the command fails."""
    suite = Element("testsuite", name="failloud")
    seen: Counter[tuple[str, str]] = Counter()

    def case(name: str, place: Place) -> Element:
        # CI systems merge the cases of one class and name.
        seen[place.path, name] += 1
        name += f" ({seen[place.path, name]})" if seen[place.path, name] > 1 else ""
        path = _text(place.path)
        where = {"classname": path, "file": path, "line": str(place.line)}
        return SubElement(suite, "testcase", {"name": _text(name), **where})

    for _, finding in worst_first(report.findings):
        parent = case(_name(finding), finding.place)
        if Report([finding]).fails(fail_on):
            said = SubElement(parent, "failure", message=_text(finding.message), type=finding.rule)
        else:
            said = SubElement(parent, "system-out")
        heading = f"{finding.severity} at {finding.place}"
        said.text = "\n".join(map(_text, [heading, *finding.in_words()]))
    for passed in report.passed:
        case(f"{passed.rule}: {passed.subject}", passed.place)
    if not len(suite):  # some systems take a file with no case for a broken one
        SubElement(suite, "testcase", name="no findings", classname="failloud")

    failures = len(suite.findall("testcase/failure"))
    totals = {"tests": str(len(suite)), "failures": str(failures), "errors": "0"}
    suite.attrib.update(totals)
    root = Element("testsuites", {"name": "failloud", **totals})
    root.append(suite)
    indent(root)
    # In ASCII, it is the same document whatever encoding a terminal or a pipe has.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root).decode()}'


def _name(finding: Finding) -> str:
    """A rule has the same name when it fails as when it passes, so that CI can show its history."""
    subject = ".".join(
        str(part) for key in ("relation", "field") if (part := finding.details.get(key))
    )
    return f"{finding.rule}: {subject if finding.details.get('relation') else finding.message}"


def _text(text: str) -> str:
    """XML cannot hold most control characters, even as references."""
    return _NONCHARACTERS.sub(lambda match: ascii(match[0])[1:-1], printable(text))
