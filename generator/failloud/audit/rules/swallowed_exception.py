"""`except: pass` and the like, in Python models."""

import ast
from collections.abc import Iterator

from failloud.audit.hit import Hit, finding_at
from failloud.sql.source import Source

RULE = "swallowed-exception"

# These steer a program, and say nothing of its data.
_CONTROL = {"ImportError", "ModuleNotFoundError", "StopIteration", "KeyboardInterrupt"}
_LOGGERS = {"print", "debug", "info", "warn", "warning", "error", "exception", "print_exc"}
_HELP = "let it raise, or keep the failed rows where a test can count them"


def check(source: Source, tree: ast.Module) -> Iterator[Hit]:
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler):
            caught, is_swallowed = [node.type], all(map(_hides_error, node.body))
        elif isinstance(node, ast.Call) and last_name(node.func) == "suppress":
            caught, is_swallowed = list(node.args), True
        else:
            continue
        kinds = [item for kind in caught for item in getattr(kind, "elts", [kind])]
        names = [last_name(kind) if kind else "every error" for kind in kinds]
        if is_swallowed and not _CONTROL.issuperset(names):
            span = source.lines(node.lineno, node.end_lineno or node.lineno)
            message = f"the model swallows {', '.join(names)}, and goes on as if all were well"
            yield Hit(finding_at(RULE, span, message, _HELP), span)


def _hides_error(statement: ast.stmt) -> bool:
    """It does nothing, logs, or falls back on a constant."""
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        appends_constant = last_name(call.func) == "append" and all(map(_is_constant, call.args))
        return last_name(call.func) in _LOGGERS or appends_constant
    if isinstance(statement, ast.Expr | ast.Return | ast.Assign | ast.AnnAssign):
        return statement.value is None or _is_constant(statement.value)
    return isinstance(statement, ast.Pass | ast.Continue | ast.Break)


def _is_constant(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return not value.args and not value.keywords
    parts = (node for node in ast.walk(value) if isinstance(node, ast.Name | ast.Call))
    return last_name(value).lower() in ("nan", "na", "nat") or not any(parts)


def last_name(node: ast.expr) -> str:
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
