"""A table that a test made in DuckDB, as a query in BigQuery's SQL."""

import json
from functools import partial

_TYPES = {
    "BLOB": "BYTES",
    "BOOLEAN": "BOOL",
    "DECIMAL": "NUMERIC",
    "DOUBLE": "FLOAT64",
    "FLOAT": "FLOAT64",
    "HUGEINT": "BIGNUMERIC",
    "TIMESTAMP": "DATETIME",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP",
    "VARCHAR": "STRING",
} | dict.fromkeys(["BIGINT", "INTEGER", "UBIGINT"], "INT64")
_ROWS_A_LITERAL = 4000  # GoogleSQL's evaluator refuses a value of a megabyte
_json = partial(json.dumps, ensure_ascii=False)


def as_query(table):
    texts, cells = [], []
    for place, (column, type_) in enumerate(zip(table.columns, table.types, strict=True)):
        text, cell = f'"{column}"::text', f"json_value(line, '$[{place}]')"
        if type_ == "BLOB":
            text, cell = f'hex("{column}")', f"from_hex({cell})"
        name = str(type_).partition("(")[0]
        texts.append(text)
        cells.append(f"cast({cell} as {_TYPES.get(name, name)}) as `{column}`")
    lines = list(map(_json, table.select(", ".join(texts)).fetchall()))
    starts = range(0, len(lines) or 1, _ROWS_A_LITERAL)
    literals = (_json("\n".join(lines[n : n + _ROWS_A_LITERAL])) for n in starts)
    return " union all ".join(
        f"select {', '.join(cells)} from unnest(split({literal}, '\\n')) as line where line != ''"
        for literal in literals
    )
