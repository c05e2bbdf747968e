"""Writes a draft as YAML, with short lists on one line, few quotes, and comments."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import yaml

_WIDTH = 100
_PLAIN = re.compile(r"(--)?\w([\w ./@()=<>!'+-]|:(?=\S))*(?<! )", re.ASCII)
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Bare(str):
    """A number or boolean, in the user's own spelling."""


@dataclass(frozen=True)
class Commented:
    comment: str
    value: object


def lines(mapping: Mapping[str, object], indent: str = "") -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Commented):
            yield f"{indent}# {value.comment}"
            value = value.value
        head, inner = f"{indent}{scalar(key)}:", indent + "  "
        if isinstance(value, dict) and value:
            yield head
            yield from lines(value, inner)
        elif isinstance(value, list) and len(f"{head} {flow(value)}") > _WIDTH:
            yield head
            yield from (f"{inner}- {flow(item)}" for item in value)
        elif isinstance(value, str) and _suits_block(value):
            yield f"{head} |-"
            yield from (line and inner + line for line in value.split("\n"))
        elif isinstance(value, str) and _suits_folding(value):
            yield f"{head} >-"
            yield from (inner + line for line in _folded(value, _WIDTH - len(inner)))
        else:
            yield f"{head} {scalar(value) if isinstance(value, str) else flow(value)}"


def flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(key)}: {flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    return scalar(value) if isinstance(value, str) else json.dumps(value)


def scalar(text: str) -> str:
    if isinstance(text, Bare) or (_PLAIN.fullmatch(text) and _stays_text(text)):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _stays_text(plain: str) -> bool:
    """failloud keeps `NO` and `010` as typed, but other YAML tools would not."""
    tag = yaml.resolver.Resolver().resolve(yaml.ScalarNode, plain, (True, False))  # type: ignore[no-untyped-call]
    return bool(tag.endswith(":str"))


def _suits_folding(text: str) -> bool:
    return len(text) > _WIDTH - 20 and text.isprintable() and text == " ".join(text.split())


def _folded(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _suits_block(text: str) -> bool:
    return "\n" in text and text == text.strip() and text.replace("\n", "").isprintable()
