"""dbt 2, the real program, on DuckDB. `make test-dbt2` installs both."""

import json
import os
from contextlib import contextmanager
from unittest import mock

import duckdb

from tests.support import CHECKOUT, DbtProject, run

_PROGRAMS, _LIBRARIES = CHECKOUT / ".venvs/dbt2/bin", CHECKOUT / ".venvs/libduckdb/lib"


class Dbt2Project(DbtProject):
    is_dbt_2 = True

    def __init__(self, root, files=None):
        super().__init__(root, files)
        # dbt's DuckDB is older than the one that loads the tables.
        older = {"storage_compatibility_version": "v1.5.0"}
        duckdb.connect(self.root / "shop.duckdb", config=older).close()

    def run_dbt(self, arguments):
        done = run(_PROGRAMS / "dbt", *arguments, cwd=self.root)
        done.stdout, done.stderr = done.output, ""
        return done

    def results(self):
        """With the SQL, which dbt 2 keeps in the manifest alone."""
        nodes = json.loads(self.read("target/manifest.json"))["nodes"]
        return {
            name: {"compiled_code": nodes[result["unique_id"]].get("compiled_code")} | result
            for name, result in super().results().items()
        }


@contextmanager
def installed():
    # Without the library, dbt would try to download one.
    for needed in (_PROGRAMS / "dbt", _LIBRARIES / "libduckdb.so"):
        assert needed.exists(), f"there is no {needed}: run `make test-dbt2`"
    settings = {
        "PATH": f"{_PROGRAMS}{os.pathsep}{os.environ['PATH']}",
        "LD_LIBRARY_PATH": str(_LIBRARIES),
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "RUST_BACKTRACE": "0",
    }
    with mock.patch.dict(os.environ, settings):
        yield Dbt2Project
