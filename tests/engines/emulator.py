"""A program that stands in for a cloud warehouse's API, on the loopback address.

Both emulators translate to DuckDB. They test the adapter's calls, and not the engine's SQL.
"""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.engines import free_port
from tests.support import CHECKOUT


@contextmanager
def emulator(program, *arguments, variables):
    """Its port. `variables` keep the adapter's driver from looking for a cloud around it."""
    port = free_port()
    command = [CHECKOUT / ".venvs" / program / "bin" / program, *arguments]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with (
        mock.patch.dict(os.environ, variables, DBT_SEND_ANONYMOUS_USAGE_STATS="false"),
        tempfile.TemporaryDirectory() as folder,
        (log := Path(folder, "log")).open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 300
            while not _listens(port):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield port
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
