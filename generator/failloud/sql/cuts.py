"""Cuts CASEs and calls out of a token stream.

Unknown macros often leave a whole model unparsable, but seldom one expression. Tokens also have
the positions that sqlglot's `Case` nodes lack.
"""

from dataclasses import dataclass, field

from sqlglot.tokenizer_core import Token, TokenType

from failloud.sql.mapping import Role, Usage

DEFAULTING = frozenset({"coalesce", "ifnull", "nvl"})

_CLAUSES: dict[TokenType, Role] = {
    TokenType.SELECT: "value",
    TokenType.GROUP_BY: "value",
    TokenType.SET: "value",
    TokenType.ORDER_BY: "sort",
    TokenType.PARTITION_BY: "sort",
    **dict.fromkeys((TokenType.WHERE, TokenType.HAVING, TokenType.QUALIFY, TokenType.ON), "filter"),
}
_AGGREGATES = frozenset(
    """sum count min max avg median any_value array_agg listagg string_agg count_if countif bool_or
    bool_and boolor_agg booland_agg logical_or logical_and approx_count_distinct approx_distinct
    first_value last_value lag lead max_by min_by collect_set collect_list stddev""".split()
)
_BEFORE_A_NAME = (TokenType.DOT, TokenType.ALIAS, TokenType.COLON)
_AFTER_A_NAME = (TokenType.DOT, TokenType.COMMA, TokenType.ALIAS, TokenType.FROM, TokenType.R_PAREN)
OPENERS = (TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE)
CLOSERS = (TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE)
_ITEM_ENDS = (TokenType.COMMA, TokenType.FROM, TokenType.UNION, TokenType.SEMICOLON)
_RELEVANT = frozenset(
    {*_CLAUSES, *OPENERS, *CLOSERS, *_ITEM_ENDS}
    | {TokenType.CASE, TokenType.WHEN, TokenType.THEN, TokenType.ELSE, TokenType.END}
)


@dataclass(slots=True, eq=False)
class Cut:
    """A CASE, a call or a bracket, by the indexes of its tokens."""

    name: str
    """`case`, or the word before the bracket, in lower case."""
    first: int
    parent: "Cut | None" = None
    last: int | None = None
    role: Role = "value"
    """Of the cut as a whole. `inner_role` is that of what is being read inside it."""
    inner_role: Role = "value"
    is_query: bool = False
    parts: list[int] = field(default_factory=list)
    """A CASE's WHENs and ELSE, or a bracket's commas."""
    depth: int = 0
    """How many mappings it stands in, counting itself. `outermost` is the first."""
    outermost: "Cut | None" = None
    alias: str = ""
    unnamed: "list[Cut]" = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        outer = self.parent
        while (
            outer and outer.name not in DEFAULTING and outer.name != "case" and not outer.is_query
        ):
            outer = outer.parent
        return Usage(self.role, self.alias, outer is not None and outer.name in DEFAULTING)


def find_cuts(tokens: list[Token], names: frozenset[str]) -> list[Cut]:
    """Every CASE, and every call of one of `names`, in order. One left open has no `last`."""
    found = []
    top = Cut("", 0, is_query=True)
    queries = [top]
    for index, token in enumerate(tokens):
        kind = token.token_type
        if kind not in _RELEVANT:
            continue
        before = tokens[index - 1]
        is_keyword = not index or before.token_type not in _BEFORE_A_NAME
        if kind in OPENERS or (kind is TokenType.CASE and is_keyword and _opens(tokens, index)):
            outer, top = top, _open(top, tokens, index)
            top.depth, top.outermost = outer.depth, outer.outermost
            if kind is TokenType.CASE or top.name in names:
                if top.name not in DEFAULTING:
                    top.depth, top.outermost = top.depth + 1, top.outermost or top
                found.append(top)
                queries[-1].unnamed.append(top)
        elif kind in CLOSERS:
            while top.parent and top.name == "case":
                top = top.parent
            if top.parent:
                if top is queries[-1]:
                    _name_item(queries.pop(), tokens, index)
                top.last, top = index, top.parent
        elif top.name == "case":
            if kind is TokenType.END and is_keyword and top.parent:
                top.last, top = index, top.parent
            elif kind in (TokenType.WHEN, TokenType.THEN, TokenType.ELSE) and is_keyword:
                top.inner_role = "filter" if kind is TokenType.WHEN else top.role
                if kind is not TokenType.THEN:
                    top.parts.append(index)
        else:
            if kind is TokenType.COMMA:
                top.parts.append(index)
            if top.is_query:
                _name_item(top, tokens, index)
            elif kind is TokenType.SELECT:
                top.is_query = True
                queries.append(top)
            top.inner_role = _CLAUSES.get(kind, top.inner_role)
    _name_item(queries[0], tokens, len(tokens))
    return found


def _opens(tokens: list[Token], index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1].token_type not in _AFTER_A_NAME


def _open(parent: Cut, tokens: list[Token], index: int) -> Cut:
    role = parent.inner_role
    if tokens[index].token_type is TokenType.CASE:
        return Cut("case", index, parent, role=role, inner_role=role)
    word = tokens[index - 1]
    is_call = index and tokens[index].token_type is TokenType.L_PAREN
    is_word = word.token_type not in (TokenType.CASE, TokenType.STRING, TokenType.IDENTIFIER)
    is_qualified = index > 1 and tokens[index - 2].token_type is TokenType.DOT
    name = word.text.lower() if is_call and is_word and not is_qualified else ""
    inner_role = "aggregated" if name in _AGGREGATES and role == "value" else role
    return Cut(name, index - bool(name), parent, role=role, inner_role=inner_role)


def _name_item(query: Cut, tokens: list[Token], end: int) -> None:
    """Give the cuts in the select item that ends before `end` its alias."""
    if query.unnamed and end >= 2:
        if tokens[end - 2].token_type in (TokenType.ALIAS, TokenType.END, TokenType.R_PAREN):
            for cut in query.unnamed:
                cut.alias = tokens[end - 1].text.lower() if cut.last != end - 1 else ""
        query.unnamed.clear()
