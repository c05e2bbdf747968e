"""A Trino server of the tests' own, on the loopback address, with its tables in memory."""

import itertools
import json
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import sqlglot
import trino

from tests.engines import ZONE, free_port
from tests.support import CHECKOUT, DbtProject

INSTALLED = CHECKOUT / ".venvs/trino-server"
"""Where `make test-trino` puts conda-forge's Trino and its Java."""

# On tables of a few rows, compiling a query well takes far longer than running it.
_JAVA_OPTIONS = "-Xmx3G -XX:+UseG1GC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M"
_LONGEST_LITERAL = 800_000  # Trino refuses a query of a million characters


class TrinoProject(DbtProject):
    """There is one catalog, so each new project empties the one before."""

    engine = "trino"

    def __init__(self, port, root, files=None):
        self._login = {"host": "127.0.0.1", "port": port, "user": "shop", "schema": "main"}
        self._login["timezone"] = ZONE
        for schema in ("main", "main_dbt_test__audit"):
            for [view] in self.sql(_listed("views", schema)):
                self.sql(f'drop view {schema}."{view}"')
            for [table] in self.sql(_listed("tables", schema)):
                self.sql(f'drop table {schema}."{table}"')
        self.sql("create schema if not exists main")
        self.target = {"type": "trino", "method": "none", "database": "memory", **self._login}
        super().__init__(root, files)

    def sql(self, statement):
        with closing(trino.dbapi.connect(catalog="memory", **self._login)) as connection:
            return [tuple(row) for row in connection.cursor().execute(statement).fetchall()]

    def copy_table(self, staged, name):
        """As JSON in a literal, since Trino plans a long VALUES for minutes."""
        table = staged.table(f'"{name}"')
        texts, cells = [], []
        for place, (column, type_) in enumerate(zip(table.columns, table.types, strict=True), 1):
            text, cell = _in_transit(f'"{column}"', f"cells[{place}]", str(type_))
            texts.append(text)
            cells.append(f'{cell} as "{column}"')
        rows = table.select(", ".join(texts)).fetchall()
        size = max(1, _LONGEST_LITERAL * len(rows) // len(json.dumps(rows)))
        verbs = itertools.chain(['create table "{}" as'], itertools.repeat('insert into "{}"'))
        for verb, start in zip(verbs, range(0, len(rows) or 1, size), strict=False):
            literal = json.dumps(rows[start : start + size]).replace("'", "''")
            self.sql(f"""
                {verb.format(name)} select {", ".join(cells)}
                from unnest(cast(json_parse('{literal}') as array(array(varchar)))) as t (cells)""")


def _listed(kind, schema):
    return f"select table_name from information_schema.{kind} where table_schema = '{schema}'"


def _in_transit(column, cell, type_):
    """DuckDB's SQL for a column as text, and Trino's for that text as the column again."""
    if type_ == "BLOB":
        return f"hex({column})", f"from_hex({cell})"
    if type_ == "DOUBLE":
        return f"to_json({column})::text", f"cast({cell} as double)"
    spelt = sqlglot.exp.DataType.build(type_, "duckdb").sql("trino")
    return f"{column}::text", f"cast({cell} as {spelt.replace('TIMESTAMP', 'TIMESTAMP(6)')})"


@contextmanager
def server():
    home, port = INSTALLED / "opt/trino-server", free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plugin").mkdir()
        Path(folder, "plugin/memory").symlink_to(home / "plugin/memory")
        Path(folder, "etc/catalog").mkdir(parents=True)
        Path(folder, "etc/catalog/memory.properties").write_text(
            "connector.name=memory\nmemory.max-data-per-node=1GB\n"
        )
        Path(folder, "config").write_text(
            f"http-server.http.port={port}\ndiscovery.uri=http://127.0.0.1:{port}\n"
            "node.environment=test\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\n"
            "http-server.log.enabled=false\n"
        )
        command = [INSTALLED / "bin/java", *_JAVA_OPTIONS.split(), "-Dconfig=config"]
        command += ["-Djdk.attach.allowAttachSelf=true", "-cp", home / "lib/*"]
        command += ["io.trino.server.TrinoServer"]
        log = Path(folder, "log")
        with (
            log.open("w") as output,
            subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as java,
        ):
            try:
                deadline = time.monotonic() + 600
                while "SERVER STARTED" not in log.read_text():
                    assert java.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.5)
                yield partial(TrinoProject, port)
            finally:
                java.kill()
