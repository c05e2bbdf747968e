"""`python client.py SOCKET ARGUMENTS...` has the tests' process run `dbt ARGUMENTS...`."""

import json
import os
import socket
import sys
from pathlib import Path

address, *arguments = sys.argv[1:]
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(address)
    connection.sendall(json.dumps([arguments, str(Path.cwd()), dict(os.environ)]).encode() + b"\n")
    status, output = json.load(connection.makefile())
sys.stdout.buffer.write(output.encode())
sys.exit(status)
