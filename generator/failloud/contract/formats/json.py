"""JSON as nodes. YAML would do, but for tabs, surrogate pairs and long keys."""

import json
import re
from collections.abc import Iterator

from failloud.core.errors import InputError, Place
from failloud.document import Node
from failloud.document.parser import MAX_DEPTH, MAX_VALUES

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{}\n]|[^][{}\s,:"]+')
_Tokens = Iterator[tuple[str, int]]


def parse_json(text: str, path: str) -> Node:
    try:
        json.loads(text, parse_int=str)  # for its syntax errors: it keeps no lines or spellings
    except json.JSONDecodeError as error:
        raise InputError(f"invalid JSON: {error.msg}", Place(path, error.lineno)) from None
    except RecursionError:
        raise _too_deep(Place(path)) from None
    tokens = _tokens(text, path)
    return _value(*next(tokens), tokens, path, "", 0)


def _tokens(text: str, path: str) -> _Tokens:
    line = 1
    for number, token in enumerate(_TOKEN.findall(text)):
        if number > 4 * MAX_VALUES:
            raise InputError(f"over the limit of {MAX_VALUES:,} values", Place(path, line))
        if token == "\n":
            line += 1
        else:
            yield token, line


def _value(token: str, line: int, tokens: _Tokens, path: str, key: str, depth: int) -> Node:
    node = Node(None, path, line, key, block=token[0] not in '"[{')
    if depth > MAX_DEPTH:
        raise _too_deep(node.place)
    if token == "[":
        node.value = [_value(*item, tokens, path, key, depth + 1) for item in _until("]", tokens)]
    elif token == "{":
        node.value = entries = {}
        for quoted, line in _until("}", tokens):
            if (name := _text(quoted)) in entries:
                raise InputError(f"the key `{name}` is repeated", Place(path, line))
            inner = f"{key}.{name}" if key else name
            entries[name] = _value(next(tokens)[0], line, tokens, path, inner, depth + 1)
    elif token != "null":
        node.value = token if node.block else _text(token)
    return node


def _until(end: str, tokens: _Tokens) -> _Tokens:
    while (token := next(tokens))[0] != end:
        yield token


def _text(quoted: str) -> str:
    # Half of a surrogate pair is valid JSON, but cannot be printed.
    return str(json.loads(quoted)).encode(errors="replace").decode()


def _too_deep(place: Place) -> InputError:
    return InputError(f"nested deeper than the limit of {MAX_DEPTH} levels", place)
