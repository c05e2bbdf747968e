import json

import pytest

from tests.dialects import TARGETS, OfflineProject


def pytest_collection_modifyitems(items):
    """BigQuery's SQL is not translated, since test_googlesql.py evaluates it as it is."""
    items[:] = [
        item
        for item in items
        if not item.get_closest_marker("translates")
        or item.callspec.params["dialect"] != "bigquery"
    ]


@pytest.fixture(scope="session", params=TARGETS)
def dialect(request):
    return request.param


@pytest.fixture(scope="session")
def offline(dialect, tmp_path_factory):
    """Makes a project of the given files, whose source `main` has {table: {column: type}}."""

    def make(tables, files):
        source = {"name": "main", "tables": [{"name": name} for name in tables]}
        source["quoting"] = {"identifier": True}  # one table is called `where`
        catalog = {
            "models/sources.yml": json.dumps({"sources": [source]}),
            "columns.json": json.dumps(tables),
        }
        return OfflineProject(dialect, tmp_path_factory.mktemp(dialect), catalog | files)

    return make
