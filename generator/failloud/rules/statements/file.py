import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self, final

from failloud.document import Node
from failloud.rules.base import RuleSet, Statement
from failloud.rules.change import Change, Versions
from failloud.rules.clause import Clause
from failloud.rules.field import Field
from failloud.rules.keys import (
    COUNT,
    TEXT,
    Key,
    Syntax,
    choice,
    described,
    listed,
    mapping,
    read_settings,
    schemas_of,
    setting,
)

FORMATS = ("csv", "tsv", "jsonl", "parquet")


def _encoding(node: Node) -> str:
    try:
        "".encode(node.text())
        return codecs.lookup(node.text()).name
    except (LookupError, ValueError):
        raise node.invalid("an encoding such as utf-8, utf-16 or cp1252") from None


def _delimiter(node: Node) -> str:
    text = node.text().replace("\\t", "\t")
    if len(text) != 1 or text in '"\r\n':
        raise node.invalid("one character, such as ';'")
    return text


def _time_format(node: Node) -> str:
    if "%" not in node.text():
        raise node.invalid("a strptime format, such as '%d/%m/%Y'")
    return node.text()


def _null_value(node: Node) -> str:
    if node.value is None:
        raise node.error("YAML reads this as no value", "put it in quotes, as in ['NULL', '']")
    return node.text()


@final
@dataclass(frozen=True)
class FileSettings(Statement):
    """How a delivered file is written."""

    kind = "file"
    purpose = "it is for `failloud gate`"

    format: str | None = setting(choice(FORMATS))
    encoding: str = setting(Syntax(_encoding, TEXT.schema), "utf-8")
    delimiter: str | None = setting(Syntax(_delimiter, TEXT.schema))
    skip_lines: int = setting(COUNT, 0)
    skip_last_lines: int = setting(COUNT, 0)
    null_values: tuple[str, ...] = setting(listed(Syntax(_null_value, TEXT.schema)), ("",))
    date_format: str | None = setting(Syntax(_time_format, TEXT.schema))
    timestamp_format: str | None = setting(Syntax(_time_format, TEXT.schema))
    decimal_separator: str = setting(choice((".", ",")), ".")
    thousands_separator: str | None = setting(Syntax(_delimiter, TEXT.schema))
    order: str | None = setting(choice(("fixed", "any")))

    @classmethod
    def contract_keys(cls) -> Iterable[Key]:
        schema = described("How a delivered file is written.", mapping(schemas_of(cls)))
        return [Key("contract", "file", schema, cls._read)]

    @classmethod
    def _read(cls, node: Node, relation: Field) -> Iterable[Self]:
        return [cls(**read_settings(cls, node, others=()), clause=Clause.of(node))]

    @classmethod
    def of(cls, contract: RuleSet) -> Self:
        return next(iter(contract.of(cls, ())), cls())

    @classmethod
    def changes(cls, versions: Versions[Self]) -> Iterable[Change]:
        return [versions.of_check()]
