"""Tells each owner of their findings, through Apprise."""

import importlib.util
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from failloud.core.errors import InputError, Place
from failloud.core.words import count, series
from failloud.project import Project
from failloud.project.settings import SETTINGS_FILE
from failloud.report import Finding, Report, Severity
from failloud.report.chat import Message, message

_DEFAULT = "default"


def require_apprise() -> None:
    if not importlib.util.find_spec("apprise"):
        help = "install failloud again with its `notify` extra, as in `pip install '.[notify]'`"
        raise InputError("--notify needs Apprise", help=help)


def notified(report: Report, project: Project, threshold: Severity) -> Report:
    """Send each owner the findings that fail the run. The report gains how that went."""
    routes = {team.casefold(): route for team, route in project.settings.notify.items()}
    name = project.config.get_text("name") or project.folder.root.name
    unrouted, told = [], []
    failures: list[InputError] = []
    for owner, findings in _by_owner(report.at_least(threshold)).items():
        if not (route := routes.get(owner.casefold()) or routes.get(_DEFAULT)):
            unrouted.append(_no_route(owner, findings))
            continue
        is_error = any(finding.severity == "error" for finding in findings)
        causes = list(_deliver(route.text(), message(findings, name), is_error))
        failures += (route.error(f"could not tell {owner}: {cause}") for cause in causes)
        told += [] if causes else [owner]
    return replace(
        report,
        findings=[*report.findings, *unrouted],
        remarks=[*report.remarks, *([f"Told {series(told)}."] if told else [])],
        summary={**report.summary, "notified": told},
        error=InputError("; ".join(map(str, failures))) if failures else None,
    )


def _by_owner(findings: Sequence[Finding]) -> Mapping[str, Sequence[Finding]]:
    owned = defaultdict(list)
    for finding in findings:
        owned[finding.details.get("owner") or _DEFAULT].append(finding)
    return dict(sorted(owned.items()))


def _no_route(owner: str, findings: Sequence[Finding]) -> Finding:
    whose = "with no owner" if owner == _DEFAULT else f"for {owner}"
    return Finding(
        "no-route",
        "error",
        Place(SETTINGS_FILE),
        f"nobody was told of {count(len(findings), 'finding')} {whose}",
        help=f"add `notify: {{{owner}: ALERTS}}`, and put Apprise URLs in the variable ALERTS",
        identity=owner,
        details={"owner": findings[0].details.get("owner")},
    )


def _deliver(variable: str, said: Message, is_error: bool) -> Iterator[str]:
    """Why each of the variable's URLs did not get it. Apprise's own words can quote a URL."""
    import apprise

    services = apprise.Apprise()
    if not (urls := os.environ.get(variable, "").strip()):
        yield f"the environment variable {variable} is not set"
    elif not services.add(urls):
        yield f"{variable} holds something that is no Apprise URL"
    kind = apprise.NotifyType.FAILURE if is_error else apprise.NotifyType.WARNING
    for number, service in enumerate(services, 1):
        sent = apprise.Apprise(service).notify(
            said.body, said.title, kind, apprise.NotifyFormat.TEXT
        )
        if not sent:
            status = re.search(r"error=(\d{3})\b", " ".join(log.message for log in sent.logs()))
            outcome = f"answered {status[1]}" if status else "did not take the message"
            yield f"{service.service_name}, URL {number} of {variable}, {outcome}"
