"""Most models use Jinja only for calls with constants, and compiling it costs more than the SQL."""

import ast
import re
from collections.abc import Callable
from typing import Any

from failloud.project import Project, Relation
from failloud.sql.jinja.unknown import RelationName, Unknown

_NAME = r"""\s*['"]([\w -]+)['"]\s*"""
_SETTINGS = r"""(?:[\w\s=,\[\]]|'[^'\ue000\\]*'|"[^"\ue000\\]*")*+"""
# What Python and Jinja read alike, up to the bracket that ends the tag.
_CONSTANTS = (
    r"""(?:\w++(?!['"])|[\s=,:\[\](]|\{(?=\s*['"][\w-]+['"]\s*:)|\}|\)(?!\s*\}\})"""
    r"""|'[^'\ue000\\]*'|"[^"\ue000\\]*")*+"""
)
_PLAIN_TAG = re.compile(
    rf"""\{{(?:
          \{{\s*(?:ref\({_NAME}\)|source\({_NAME},{_NAME}\)|(this)|config\({_SETTINGS}\))\s*\}}\}}
        | \#.*?\#\}}
        | %\s*if\ is_incremental\(\)\s*%\}}(?:[^{{\ue000]|\{{\{{\ this\ \}}\}})*+\{{%\s*endif\s*%\}}
        | \{{\s*(?P<call>[\w.]+\({_CONSTANTS}\))\s*\}}\}}
        | (?P<other>[{{%\#])
    )""",
    re.VERBOSE | re.DOTALL,
)


Call = Callable[[str, list[Any], dict[str, Any]], object]


def without_plain_tags(marked: str, project: Project, call: Call | None = None) -> str | None:
    """The SQL that Jinja would give, or None if the text has any other tag.

    With `call`, a call whose arguments are constants is plain too.
    """
    pieces: list[str] = []
    done = 0
    tags = list(_PLAIN_TAG.finditer(marked))
    if any(tag["other"] or (tag["call"] and not call) for tag in tags):
        return None
    for tag in tags:
        model, source, table, this, code, _ = tag.groups()
        pieces.append(marked[done : tag.start()])
        if model or table:
            pieces.append(RelationName.of(project.ref(model) if model else Relation(table, source)))
        elif this:
            pieces.append(Unknown.named(this))
        elif code and call:
            if not (parts := _constant_call(code)):
                return None
            pieces.append(str(call(*parts)))
        done = tag.end()
    return "".join(pieces) + marked[done:]


def _constant_call(code: str) -> tuple[str, list[Any], dict[str, Any]] | None:
    name = code.partition("(")[0]
    try:
        node = ast.parse(code, mode="eval").body
        if not isinstance(node, ast.Call) or ast.unparse(node.func) != name:
            return None
        named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
        return name, [*map(ast.literal_eval, node.args)], named
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
