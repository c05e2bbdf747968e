"""The Jinja in a YAML setting. It may only choose and join values, so its cost is bounded."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, nodes
from jinja2.sandbox import SandboxedEnvironment

_MAX_LENGTH = 2_000
_NODES = frozenset(
    "Output TemplateData If CondExpr Const Name Getattr Getitem Call Keyword Compare Operand"
    " And Or Not Concat Add List Tuple Dict Pair Filter Test".split()
)
_METHODS = frozenset("lower upper strip startswith endswith split get".split())
_FILTERS = "lower upper trim default d int float string".split()
_CASTS = ("as_bool", "as_number", "as_native", "as_text")
_FAILURES = (TemplateError, TypeError, ValueError, LookupError, SyntaxError, RecursionError)


class _Sandbox(SandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return attr in _METHODS

    def wrap_str_format(self, value: Any) -> None:
        return None


def evaluate(
    text: str,
    env_var: Callable[[str], str | None],
    variables: Mapping[str, object],
    target: Mapping[str, str],
) -> str | None:
    """None if only dbt can tell."""

    def reader(look_up: Callable[[str], object]) -> Callable[..., object]:
        def read(name: str, default: object = ...) -> object:
            value = look_up(name)
            if value is None and default is ...:
                raise LookupError(name)
            return default if value is None else value

        return read

    try:
        return _template(text).render(
            env_var=reader(env_var), var=reader(variables.get), target=target
        )
    except (*_FAILURES, OverflowError):
        return None


@lru_cache(256)
def _template(text: str) -> Template:
    if len(text) > _MAX_LENGTH:
        raise ValueError("too long")
    tree = _sandbox().parse(text)
    if any(type(node).__name__ not in _NODES for node in tree.find_all(nodes.Node)):
        raise ValueError("more than a choice of values")
    return _sandbox().from_string(tree)


@cache
def _sandbox() -> _Sandbox:
    sandbox = _Sandbox(undefined=StrictUndefined, optimized=False)
    sandbox.globals.clear()
    sandbox.tests = {name: sandbox.tests[name] for name in ("defined", "none", "in", "eq", "ne")}
    sandbox.filters = {name: sandbox.filters[name] for name in _FILTERS}
    sandbox.filters |= dict.fromkeys(_CASTS, lambda value: value)
    return sandbox
