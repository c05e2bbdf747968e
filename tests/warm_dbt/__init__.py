"""Real dbt, in the tests' own process, where it need not start cold for each call.

`runner` runs it. `on_path` serves the commands that start `dbt` as a program. A test that is
about a process of dbt's own runs `BIN / "dbt"`.
"""

import json
import os
import shlex
import socketserver
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from unittest import mock


@contextmanager
def on_path():
    """In this context, the first `dbt` on PATH hands its calls to this process, one at a time."""
    with tempfile.TemporaryDirectory() as folder:
        program, address = Path(folder, "dbt"), f"{folder}/socket"
        client = [sys.executable, "-IS", str(Path(__file__).with_name("client.py")), address]
        program.write_text(f'#!/bin/sh\nexec {shlex.join(client)} "$@"\n')
        program.chmod(0o755)
        with (
            socketserver.UnixStreamServer(address, _Call) as server,
            mock.patch.dict(os.environ, PATH=f"{folder}{os.pathsep}{os.environ['PATH']}"),
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield program
            finally:
                server.shutdown()


class _Call(socketserver.StreamRequestHandler):
    def handle(self):
        from tests.warm_dbt.runner import invoke

        # The test waits for the program, so its folder and environment can be borrowed.
        arguments, cwd, environment = json.loads(self.rfile.readline())
        with mock.patch.dict(os.environ, environment, clear=True):
            answer = invoke(arguments, cwd)
        self.wfile.write(json.dumps(answer).encode())
