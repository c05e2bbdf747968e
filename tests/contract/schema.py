"""python -m tests.contract.schema

Writes schemas/contract.schema.json. Each rule's keys come from its class.
"""

import json

from failloud.contract.native import OWNER_KEYS
from failloud.rules.keys import DATE, FLAG, TEXT, described, enforced, listed, mapping
from failloud.rules.registry import keys_at
from tests.support import CHECKOUT

PATH = CHECKOUT / "schemas/contract.schema.json"


def rules_at(home):
    return {name: keys[0].schema for name, keys in keys_at(home).items()}


def text(description):
    return described(description, TEXT.schema)


def by_name(schema):
    return {"type": "object", "additionalProperties": schema}


def schema():
    fields = by_name({"$ref": "#/$defs/field"})
    prose = {"anyOf": [TEXT.schema, enforced({"description": TEXT.schema}, "description")]}
    contract = {
        "dataset": text("Default: the file's stem."),
        "version": {"type": ["string", "number"]},
        "description": TEXT.schema,
        "owner": {"anyOf": [TEXT.schema, mapping(dict.fromkeys(OWNER_KEYS, TEXT.schema))]},
        "source": text("source_name.table"),
        "model": text("A model, seed or snapshot. name.v1 is one version of a model."),
        "consumers": {"type": ["array", "object", "string"]},
        "config": mapping({"tags": listed(TEXT).schema, "meta": {"type": "object"}}),
        "semantics": described("Prose by field.", by_name(prose)),
        "fields": fields,
        "checks": {"type": "array", "items": {"anyOf": list(rules_at("checks").values())}},
        "time": text("The field that dates a row."),
        "entity": described("Whose history a row is part of.", listed(TEXT).schema),
        "announced": DATE.schema,
        "effective": DATE.schema,
    }
    field = {
        "type": TEXT.schema,
        "description": text("Prose. What it promises becomes rules."),
        "pii": described("Keeps values out of failures.", FLAG.schema),
        "deprecated": {"anyOf": [FLAG.schema, DATE.schema]},
        "constraints": enforced(rules_at("constraints")),
        "fields": described("The members of a struct, or of a JSON column.", fields),
    }
    tolerances = [{"type": "integer", "minimum": 0}, {"type": "string", "pattern": "^[0-9.]+ ?%$"}]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "failloud contract",
        **enforced(contract | rules_at("contract")),
        "$defs": {
            "severity": described(
                "How a failure counts.", {"enum": ["error", "warn", "warning", "off", False]}
            ),
            "snooze": described(
                "Errors only warn until that day ends.",
                mapping({"until": DATE.schema, "reason": TEXT.schema}, "until", "reason"),
            ),
            "where": text("SQL that picks the rows to check."),
            "tolerate": described(
                "The number of rows, or the share, that may fail.", {"anyOf": tolerances}
            ),
            "field": enforced(field | rules_at("field")) | {"type": ["object", "null"]},
        },
    }


def as_file():
    return json.dumps(schema(), indent=2) + "\n"


if __name__ == "__main__":
    PATH.write_text(as_file())
