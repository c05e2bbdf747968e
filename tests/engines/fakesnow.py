"""dbt-snowflake on fakesnow."""

from contextlib import contextmanager
from functools import partial

from tests.engines.emulator import emulator
from tests.support import DbtProject


class SnowflakeProject(DbtProject):
    engine = "snowflake"

    def __init__(self, port, root, files=None):
        self._login = {"account": "fakesnow", "user": "fake", "password": "snow"}
        self._login |= {"host": "127.0.0.1", "port": port, "protocol": "http"}
        self._login |= {"database": "shop", "schema": "pub"}
        self._login["platform_detection_timeout_seconds"] = 0
        self.target = {"type": "snowflake", **self._login}
        super().__init__(root, files)

    def sql(self, statement):
        # Not before `server` has set the variable, which the driver may read as it is imported.
        from snowflake.connector import connect

        with connect(**self._login) as connection:
            return connection.cursor().execute(statement).fetchall()

    def copy_table(self, staged, name):
        """fakesnow passes DuckDB's function through, and is slow to parse long VALUES."""
        file = self.root / f"{name}.parquet"
        staged.table(name).write_parquet(str(file))
        self.sql(f"create table {name} as select * from read_parquet('{file}')")


@contextmanager
def server():
    variables = {"SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true"}
    with emulator("fakesnow", "--server", variables=variables) as port:
        yield partial(SnowflakeProject, port)
