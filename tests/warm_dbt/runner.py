"""Runs dbt. What depends on a template's text alone is done once, and the rest starts afresh."""

import gc
import io
import json
import os
import sys
from contextlib import chdir, redirect_stdout
from unittest import mock

from dbt.cli.main import dbtRunner
from dbt.deprecations import reset_deprecations
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events.event_manager_client import cleanup_event_logger
from dbt_common.tests import enable_test_caching


def invoke(arguments, cwd):
    """The exit status and the output of `dbt ARGUMENTS`."""
    with (
        chdir(cwd),
        redirect_stdout(io.StringIO()) as output,
        # dbt reads all of it for each line that it logs, which is quicker in a plain dict.
        mock.patch("os.environ", dict(os.environ, DO_NOT_TRACK="1")),
        mock.patch("json.dump", _dump_at_once),
    ):
        try:
            done = dbtRunner().invoke(list(map(str, arguments)))
        finally:
            _release_duckdb()
            reset_deprecations()  # dbt shows each only once
            cleanup_event_logger()
    if done.exception:
        return 2, output.getvalue() or str(done.exception)  # a usage error is not logged
    return int(not done.success), output.getvalue()


def _dump_at_once(data, file, **options):
    """Only `dumps` has an encoder in C, and dbt writes its manifest twice a call."""
    file.write(json.dumps(data, **options))


def _release_duckdb():
    """The adapter keeps its database open, and so locked, until the process ends."""
    if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
        connections.DuckDBConnectionManager.close_all_connections()


_compile = MacroFuzzEnvironment.compile
_compiled = {}


def _compile_once(environment, source, *arguments, **options):
    if arguments or options or not isinstance(source, str):
        return _compile(environment, source, *arguments, **options)
    key = type(environment), environment.undefined.__module__, source
    if key not in _compiled:
        _compiled[key] = _compile(environment, source)
    return _compiled[key]


enable_test_caching()  # dbt's own memory of the templates that it has parsed
MacroFuzzEnvironment.compile = _compile_once
gc.freeze()  # or each full collection walks all that dbt has imported
