"""Leaves dbt no way to reach a warehouse, for as long as this process lasts.

columns.json stands in for the catalog. A query that a macro runs goes to sent.jsonl, and returns
no rows.
"""

import importlib
import json
import sys
from functools import cache
from pathlib import Path

NETWORK = ("socket.connect", "socket.getaddr", "socket.gethostby", "socket.getname", "socket.send")


def refuse(*arguments):
    raise RuntimeError("the dialect tests open no connection")


def refuse_network(event, arguments):
    if event.startswith(NETWORK):
        refuse()


def get_columns_in_relation(adapter, relation):
    types = json.loads(Path("columns.json").read_text()).get(relation.identifier, {})
    return [adapter.Column.create(name, type_) for name, type_ in types.items()]


def execute(adapter, sql, *arguments, **options):
    from dbt.adapters.contracts.connection import AdapterResponse
    from dbt_common.clients.agate_helper import empty_table

    with Path("sent.jsonl").open("a") as sent:
        print(json.dumps(sql), file=sent)
    return AdapterResponse("OK"), empty_table()


@cache
def disconnect(name):
    # First, since a driver may look for its cloud as it is imported.
    sys.addaudithook(refuse_network)
    adapter = importlib.import_module(f"dbt.adapters.{name}").Plugin.adapter
    adapter.ConnectionManager.open = refuse
    # BigQuery's adapter would open a connection in order to close it.
    adapter.ConnectionManager.close = staticmethod(lambda connection: connection)
    adapter.get_columns_in_relation = get_columns_in_relation
    adapter.execute = execute
