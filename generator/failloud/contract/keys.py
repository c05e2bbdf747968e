"""One key of the native format, which other formats may carry too."""

from collections.abc import Iterator

from failloud.contract.prose import read_contract_prose
from failloud.document import Node
from failloud.rules import Field, Rule, Unenforced
from failloud.rules.keys import Home
from failloud.rules.registry import keys_at


def read_key(home: Home, name: str, node: Node, field: Field) -> Iterator[Rule | Unenforced]:
    for key in keys_at(home)[name]:
        yield from key.read(node, field)
    prose = node if isinstance(node.value, str) else node.get("description")
    if name == "change_policy" and prose:
        yield from read_contract_prose(prose)
