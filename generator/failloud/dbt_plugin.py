"""A dbt-duckdb plugin that lends the audit to the macros in `macros/audit/`.

It registers one SQL function, `failloud_audit`, which takes a JSON request and gives a JSON reply.
"""

import json
import threading
from pathlib import Path
from typing import Any

from click import unstyle
from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from failloud.audit.run import AuditOptions, audit_project
from failloud.cli.options import open_project, project_paths
from failloud.core.errors import InputError
from failloud.project.dialect import choose_dialect
from failloud.report import SEVERITIES, Report
from failloud.report import json as json_format
from failloud.report import text as text_format

# dbt's threads may ask together, and the audit is written for one.
_ONE_AT_A_TIME = threading.Lock()


class Plugin(BasePlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        conn.create_function("failloud_audit", _answer, side_effects=True)


def _answer(request: str) -> str:
    """Bad input is part of the reply, because DuckDB would wrap an exception in a traceback."""
    try:
        with _ONE_AT_A_TIME:
            reply = _reply(json.loads(request))
    except InputError as error:
        cause = f"{error} (help: {error.help})" if error.help else str(error)
        reply = {"error": text_format.printable(cause)}
    return json.dumps(reply)


def _reply(request: dict[str, Any]) -> dict[str, Any]:
    fail_on = request["fail_on"]
    if fail_on not in SEVERITIES:
        raise InputError(f"fail_on must be one of {', '.join(SEVERITIES)}, not {fail_on!r}")
    report = _audit(request)
    findings = json.loads(json_format.render(report))["findings"]
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    return {
        "text": unstyle(text_format.render(report)),
        "tally": report.tally(),
        "findings": findings,
        "failing": [finding for finding in findings if finding["severity"] in failing],
    }


def _audit(request: dict[str, Any]) -> Report:
    project = open_project(Path(request["project_dir"]))
    options = AuditOptions(
        paths=project_paths(project.folder, _paths(request["paths"])),
        dialect="duckdb" if choose_dialect(project).is_assumed else None,
        list_all=_switch(request, "all"),
        strict=_switch(request, "strict"),
    )
    return audit_project(project, options)


def _paths(given: object) -> list[Path]:
    paths = [given] if isinstance(given, str) else given
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise InputError(f"paths must be a path or a list of paths, not {given!r}")
    return [Path(path) for path in paths]


def _switch(request: dict[str, Any], name: str) -> bool:
    """A value that comes from env_var() arrives as text."""
    setting = str(request[name]).lower()
    if setting not in ("true", "false"):
        raise InputError(f"{name} must be true or false, not {request[name]!r}")
    return setting == "true"
