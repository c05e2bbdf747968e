"""An expression as a constant times some terms, to compare the results of a mapping."""

from dataclasses import dataclass

from sqlglot import exp

_SEEN_THROUGH = (exp.Paren, exp.Cast, exp.Round, exp.Abs)


@dataclass(frozen=True)
class Product:
    constant: float = 1
    terms: frozenset[tuple[object, int]] = frozenset()
    """Each with its power: 1, or -1 for a divisor."""

    def times(self, other: "Product", power: int = 1) -> "Product":
        terms = {(term, own * power) for term, own in other.terms}
        factor = other.constant if power == 1 else 1 / (other.constant or 1)
        return Product(self.constant * factor, self.terms | terms)

    def negates(self, other: "Product") -> bool:
        return self == other.times(Product(-1))

    def rescales(self, other: "Product") -> bool:
        """One has all the terms of the other, so only a rate parts them."""
        own, others = ({term for term, _ in each.terms} for each in (self, other))
        return bool(own and others) and (own <= others or others <= own)


def read_product(node: exp.Expr) -> Product:
    while isinstance(node, _SEEN_THROUGH) or _defaults_to_zero(node):
        node = node.this
    if isinstance(node, exp.Mul | exp.Div | exp.SafeDivide):
        power = 1 if isinstance(node, exp.Mul) else -1
        return read_product(node.this).times(read_product(node.expression), power)
    if isinstance(node, exp.Neg):
        return Product(-1).times(read_product(node.this))
    if isinstance(node, exp.Sub) and _is_zero(node.this):
        return Product(-1).times(read_product(node.expression))
    if isinstance(node, exp.Sub):  # `b - a` is `a - b` with the other sign
        sides = [read_product(node.this), read_product(node.expression)]
        ordered = sorted(sides, key=lambda side: (sorted(map(str, side.terms)), side.constant))
        return Product(1 if ordered == sides else -1, frozenset({(tuple(ordered), 1)}))
    if isinstance(node, exp.Literal) and node.name.replace(".", "", 1).isdecimal():
        return Product(float(node.name))
    term = (node.table.lower(), node.name.lower()) if isinstance(node, exp.Column) else node
    return Product(1, frozenset({(term, 1)}))


def _defaults_to_zero(node: exp.Expr) -> bool:
    return isinstance(node, exp.Coalesce) and all(map(_is_zero, node.expressions))


def _is_zero(node: exp.Expr) -> bool:
    return node.is_number and node.name == "0"
