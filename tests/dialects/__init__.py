"""The warehouses whose SQL is compiled by their own dbt adapter and parsed, but never run."""

import json

from tests.dialects.offline import disconnect
from tests.support import DbtProject

_LOGIN = {"host": "warehouse.invalid", "port": 443, "user": "shop", "password": "none"}
TARGETS = {
    "bigquery": {"method": "oauth-secrets", "token": "none", "project": "shop"},
    "databricks": {
        "host": "warehouse.invalid",
        "http_path": "/sql/1.0/warehouses/none",
        "token": "none",
        "catalog": "shop",
    },
    "redshift": _LOGIN | {"dbname": "shop"},
    "snowflake": _LOGIN | {"account": "none", "database": "shop"},
    "trino": _LOGIN | {"method": "ldap", "database": "shop"},
}
"""By the adapter's name, which is sqlglot's name for the dialect too."""


class OfflineProject(DbtProject):
    def __init__(self, engine, root, files=None):
        self.engine = engine
        self.target = {"type": engine, "schema": "main", "threads": 1, **TARGETS[engine]}
        super().__init__(root, files)

    def run_dbt(self, arguments):
        disconnect(self.engine)
        return super().run_dbt(arguments)

    def compile(self, **settings):
        """The SQL of each test and model, by its name."""
        offline = ("--no-introspect", "--no-populate-cache", "--no-partial-parse")
        done = self.dbt("compile", *offline, "--vars", json.dumps(settings, default=str))
        assert done.status == 0, done.output
        return {
            name: result["compiled_code"]
            for name, result in self.results().items()
            if not result["unique_id"].startswith("operation.")
        }

    def sent(self):
        """The queries that macros ran."""
        return [json.loads(line) for line in self.read("sent.jsonl").splitlines()]
