"""A PostgreSQL server of the tests' own, on the loopback address."""

import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import psycopg2

from tests.engines import ZONE, free_port
from tests.support import DbtProject

_TYPES = {"BLOB": "bytea", "DOUBLE": "double precision", "VARCHAR": "text"}
_numbers = itertools.count()


class PostgresProject(DbtProject):
    engine = "postgres"

    def __init__(self, login, root, files=None):
        self._login = login | {"dbname": "postgres"}
        name = f"shop_{next(_numbers)}"
        self.sql(f"create database {name}")
        self._login["dbname"] = name
        self.sql("create schema main")
        self.target = {"type": "postgres", "schema": "main", **self._login}
        super().__init__(root, files)

    def sql(self, statement):
        with self._cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def copy_table(self, staged, name):
        table, file = staged.table(f'"{name}"'), self.root / "staged.csv"
        types = (_TYPES.get(str(each), each) for each in table.types)
        columns = ", ".join(map('"{}" {}'.format, table.columns, types))
        cells = (
            f"""'\\x' || hex("{column}")""" if str(type_) == "BLOB" else f'"{column}"'
            for column, type_ in zip(table.columns, table.types, strict=True)
        )
        table.select(", ".join(cells)).write_csv(str(file), header=False)
        with self._cursor() as cursor, file.open("rb") as rows:
            cursor.execute(f'create table "{name}" ({columns})')
            cursor.copy_expert(f'copy "{name}" from stdin csv', rows)
            cursor.execute(f'vacuum analyze "{name}"')

    @contextmanager
    def _cursor(self):
        with closing(psycopg2.connect(**self._login)) as connection:
            connection.autocommit = True
            yield connection.cursor()


@contextmanager
def server():
    # Debian keeps the server's programs off the PATH.
    folders = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    programs = Path(shutil.which("pg_ctl", path=os.pathsep.join(folders))).resolve().parent
    account = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    login = {"host": "127.0.0.1", "port": free_port(), "user": "shop"}
    login["password"] = secrets.token_hex()

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(login["password"])
        for path in (folder, Path(folder, "password")) if account else ():
            shutil.chown(path, account)

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=account, check=True, stdout=subprocess.DEVNULL)

        access = ("--username=shop", "--pwfile=password", "--auth=password")
        run("initdb", *access, "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        settings = (
            f"-h 127.0.0.1 -p {login['port']} -k '' -F -c search_path=main -c timezone={ZONE}"
        )
        run("pg_ctl", "start", "--log=log", f"--options={settings}")
        try:
            yield partial(PostgresProject, login)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
