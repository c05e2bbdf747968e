"""Choosing a renderer."""

import importlib
from collections.abc import Callable
from dataclasses import replace

from failloud.core.errors import Place
from failloud.report.finding import Report, Severity

_FOR_CODE_HOSTS = ("github", "sarif", "gitlab", "junit")
FORMATS = ("text", "json", "markdown", "html", *_FOR_CODE_HOSTS)


def render(
    report: Report, format_: str, fail_on: Severity, from_repository: Callable[[Place], Place]
) -> str:
    """The report as a file's text. Code hosts want its paths to start at the repository."""
    if format_ in _FOR_CODE_HOSTS:
        report = replace(report, findings=[each.moved(from_repository) for each in report.findings])
    elif format_ != "json" and report.digest:
        report = replace(report, findings=report.digest)
    renderer = importlib.import_module(f"failloud.report.{format_}").render
    text = renderer(report, fail_on) if format_ in ("markdown", "junit") else renderer(report)
    return f"{text}\n" if text else ""
