"""Runs dbt. What depends on a template's text alone is done once, and the rest starts afresh."""

import gc
import io
import os
import sys
from contextlib import chdir, redirect_stdout

from dbt.cli.main import dbtRunner
from dbt.deprecations import reset_deprecations
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events.event_manager_client import cleanup_event_logger


def invoke(arguments, cwd):
    """The exit status and the output of `dbt ARGUMENTS`."""
    os.environ["DO_NOT_TRACK"] = "1"
    with chdir(cwd), redirect_stdout(io.StringIO()) as output:
        try:
            done = dbtRunner().invoke(list(map(str, arguments)))
        finally:
            _release_duckdb()
            reset_deprecations()  # dbt shows each only once
            cleanup_event_logger()
    if done.exception:
        return 2, output.getvalue() or str(done.exception)  # a usage error is not logged
    return int(not done.success), output.getvalue()


def _release_duckdb():
    """The adapter keeps its database open, and so locked, until the process ends."""
    if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
        connections.DuckDBConnectionManager.close_all_connections()


def _once_for_each_text(method):
    known = {}

    def remembering(environment, source, *arguments, **options):
        if arguments or options or not isinstance(source, str):
            return method(environment, source, *arguments, **options)
        key = type(environment), environment.undefined.__module__, source
        if key not in known:
            known[key] = method(environment, source)
        return known[key]

    return remembering


MacroFuzzEnvironment.parse = _once_for_each_text(MacroFuzzEnvironment.parse)
MacroFuzzEnvironment.compile = _once_for_each_text(MacroFuzzEnvironment.compile)
gc.freeze()  # or each full collection walks all that dbt has imported
