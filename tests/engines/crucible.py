"""dbt-bigquery on crucible-emulator."""

from contextlib import contextmanager
from functools import partial

from google.auth.credentials import AnonymousCredentials
from google.cloud import bigquery

from tests.engines.bigquery_rows import as_query
from tests.engines.emulator import emulator
from tests.support import DbtProject


class BigQueryProject(DbtProject):
    engine = "bigquery"

    def __init__(self, port, root, files=None):
        endpoint = {"api_endpoint": f"http://127.0.0.1:{port}"}
        self.target = {"type": "bigquery", "method": "oauth-secrets", "token": "none"}
        self.target |= {"project": "shop", "dataset": "pub", "job_retries": 0, **endpoint}
        self._client = bigquery.Client("shop", AnonymousCredentials(), client_options=endpoint)
        self._client.create_dataset("pub", exists_ok=True)
        super().__init__(root, files)

    def sql(self, statement):
        rows = self._client.query_and_wait(statement, retry=None, job_retry=None)
        return [row.values() for row in rows]

    def copy_table(self, staged, name):
        self.sql(f"create table shop.pub.{name} as {as_query(staged.table(name))}")


@contextmanager
def server():
    arguments = ("serve", "--dialect", "bigquery")
    with emulator("crucible", *arguments, variables={"NO_GCE_CHECK": "true"}) as port:
        yield partial(BigQueryProject, port)
