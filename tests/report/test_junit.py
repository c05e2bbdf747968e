from xml.etree.ElementTree import fromstring

from failloud.core.errors import Place
from failloud.report import Finding, Passed, Report
from failloud.report.junit import render
from failloud.report.recognition import is_report

HOSTILE = ']]></failure><b a="&\0\x1b\ud800\uffff é'


def test_any_text_stays_text(tmp_path):
    findings = [Finding("one_of", "error", Place(HOSTILE), HOSTILE, notes=(HOSTILE,))] * 2
    file = tmp_path / "junit.xml"
    file.write_text(render(Report(findings), "error"))
    cases = fromstring(file.read_bytes()).findall("*/testcase")
    assert cases[0][0].get("message") == r']]></failure><b a="&\x00\x1b\ud800\uffff é'
    assert len({case.get("name") for case in cases}) == 2
    assert is_report(file)


def test_only_what_fails_the_command_is_a_failure():
    place = Place("contracts/orders.yml", 3)
    report = Report(
        [Finding("min", "error", place, "low"), Finding("max", "warning", place, "high")],
        passed=[Passed("required", "orders.id", place)],
    )
    for fail_on, failures in (("error", "1"), ("warning", "2")):
        root = fromstring(render(report, fail_on))
        assert (root.get("tests"), root.get("failures")) == ("3", failures)
