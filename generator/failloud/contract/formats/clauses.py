"""What the readers share: naming a clause, and listing one that cannot be used."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from failloud.contract.formats.json import parse_json
from failloud.contract.prose import read_contract_prose
from failloud.core.errors import InputError
from failloud.document import Node
from failloud.rules import Clause, Field, Rule, Unenforced

Clauses = Iterator[Rule | Unenforced]

_PERSONAL = re.compile(
    r"(?<!non )(?<!not )(?<!no )\b(pii|phi|spi|personal(ly)?|sensitive|restricted|confidential)\b"
)


class Unusable(Exception):
    """A clause can be no rule, for this reason."""


def attempt(
    node: Node, read: Callable[..., Iterable[Rule | Unenforced]], *context: Any
) -> list[Rule | Unenforced]:
    """What `read` makes of a node, or why it cannot: the user may be unable to edit the file."""
    try:
        return list(read(node, *context))
    except InputError as error:
        return [unenforced(node, error.cause.replace(f"`{node.key}`", "it"))]
    except Unusable as error:
        return [unenforced(node, str(error))]


def stated(rule: Rule, node: Node, field: Field) -> Rule:
    return rule.on(field, Clause.of(node))


def unenforced(node: Node, reason: str) -> Unenforced:
    return Unenforced(Clause.of(node), reason, content=node.data())


def remark(node: Node, reason: str = "it describes, and makes no promise about rows") -> Unenforced:
    return Unenforced(Clause.of(node), reason, is_remark=True)


def remarks(node: Node, *keys: str) -> Clauses:
    return (remark(found) for key in keys if (found := node.get(key)) and found.value)


def descriptions(node: Node, *keys: str) -> Clauses:
    """Prose about a whole relation or file, which may be a mapping of several texts."""
    for found in filter(None, map(node.get, keys)):
        if isinstance(found.value, dict):
            yield from descriptions(found, *found.value)
        elif isinstance(found.value, str):
            yield from read_contract_prose(found)


def unknown_keys(node: Node, known: Collection[str]) -> Clauses:
    for key, value in node.entries().items():
        if key not in known and value.value is not None:
            is_own = key.startswith("x-")
            yield replace(unenforced(value, "failloud does not know this key"), is_remark=is_own)


def of_field(field: Field, clauses: Iterable[Rule | Unenforced]) -> Clauses:
    """The clauses as the field's own. A failure prints the rule, so the field's key is enough."""
    for each in clauses:
        if isinstance(each, Rule):
            yield replace(each, clause=replace(each.clause, key=field.clause.key))
        else:
            yield replace(each, field=field.name)


def nested(clauses: Iterable[Rule | Unenforced], place: str = "a nested field") -> Clauses:
    for each in clauses:
        if isinstance(each, Rule):
            reason = f"`{each.kind}` cannot reach inside {place}"
            yield Unenforced(each.clause, reason, rule=each)
        else:
            yield each


def nested_key(flag: Node) -> Unenforced:
    return unenforced(flag, "a primary key is read from columns, not from nested fields")


def keyed(node: Node, key: str) -> Node:
    """A copy under another key, as a list's items have none of their own."""
    value = node.value
    if isinstance(value, dict):
        value = {name: keyed(item, f"{key}.{name}") for name, item in value.items()}
    elif isinstance(value, list):
        value = [keyed(item, key) for item in value]
    return Node(value, node.path, node.line, key, node.column, node.block, node.source)


def decoded(node: Node) -> Node:
    """The list or mapping in a string of JSON, as converters write one. Else the node itself."""
    if isinstance(node.value, str) and node.value.lstrip().startswith(("[", "{")):
        with suppress(InputError):
            return keyed(parse_json("\n" * (node.line - 1) + node.value, node.path), node.key)
    return node


def word(node: Node, *keys: str) -> str:
    """The text under the first of these keys that holds some."""
    found = (node.get(key) for key in keys)
    return next((each.value for each in found if each and isinstance(each.value, str)), "")


def get_or_empty(node: Node, key: str) -> Node:
    """The value under a key. With none, a node that holds nothing and stands at the parent."""
    return node.get(key) or replace(node, value=None)


def is_set(node: Node | None) -> bool:
    return bool(node and str(node.value).lower() in ("true", "yes", "on"))


def collapsed(*descriptions: Node | None) -> str:
    texts = (node.value for node in descriptions if node and isinstance(node.value, str))
    return " ".join(" ".join(texts).split())


def is_personal(node: Node) -> bool:
    labels = (*node.get_items("classification"), *node.get_items("tags"))
    texts = (label.value.lower() for label in labels if isinstance(label.value, str))
    return is_set(node.get("pii")) or any(
        _PERSONAL.search(re.sub(r"[\W_]+", " ", text)) for text in texts
    )
