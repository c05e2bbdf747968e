"""Finds Avro defaults that would look like real data if a writer dropped the field."""

from collections.abc import Iterator

from failloud.audit.vocabulary import is_sentinel
from failloud.core.errors import Place
from failloud.diff.avro.difference import FieldSite
from failloud.diff.avro.schema import HOLDS, NAMED, AvroText, Part, branches, parse_schema, shown
from failloud.report import Finding


def dormant_default_findings(text: str, path: str) -> list[Finding]:
    return list(_findings(parse_schema(AvroText(text, path)), FieldSite(Place(path)), set()))


def _findings(type_: Part, site: FieldSite, seen: set[str]) -> Iterator[Finding]:
    for branch in branches(type_):
        if key := HOLDS.get(branch.type):
            yield from _findings(branch.get_prop(key), site, seen)
        if branch.type not in NAMED or branch.fullname in seen:
            continue
        seen.add(branch.fullname)
        if branch.type == "enum" and _looks_real(branch.get_prop("default")):
            help = "remove the default, or make it a symbol such as UNKNOWN"
            yield _finding(branch, site, f"adds a symbol to {site}", help)
        for field in branch.fields if branch.type == "record" else ():
            inner = site.inside(field.name)
            if _looks_real(field.default):
                help = "remove the default once every writer sends the field, or make it null"
                yield _finding(field, inner, f"drops {inner}", help)
            yield from _findings(field.type, inner, seen)


def _looks_real(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_looks_real, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str | int):
        return value == "" or not is_sentinel(value)
    return isinstance(value, float) and value >= 0


def _finding(part: Part, site: FieldSite, event: str, help: str) -> Finding:
    default = part.get_prop("default")
    return Finding(
        "dormant-default",
        "warning",
        site.of(part, "default").place,
        f"if a writer {event}, readers will see {shown(default)}, which looks like a real value",
        help,
        details={"field": str(site), "default": default},
    )
