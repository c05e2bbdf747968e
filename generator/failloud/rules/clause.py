"""Where a rule is stated, and how hard it bites."""

from dataclasses import dataclass, replace
from decimal import Decimal

from failloud.core.errors import Place
from failloud.document import Node
from failloud.document.node import NUMBER
from failloud.rules.condition import Condition

ENFORCEMENT_KEYS = ("severity", "where", "tolerate")


@dataclass(frozen=True, slots=True)
class Clause:
    """A key or a sentence of a contract."""

    place: Place
    key: str
    sentence: str = ""

    @classmethod
    def of(cls, node: Node) -> "Clause":
        return cls(node.place, node.key)

    def __str__(self) -> str:
        if not self.sentence:
            return f"`{self.key}`"
        if len(self.sentence) < 120:
            return f'"{self.sentence}"'
        return f'"{self.sentence[:117]}..."'


@dataclass(frozen=True, slots=True)
class Enforcement:
    """It passes from the contract to its fields, and on to their rules."""

    severity: str = "error"
    where: Condition | None = None
    tolerate: int | str | None = None
    """A number of rows, or a share such as '1%'."""

    def under(self, node: Node) -> "Enforcement":
        """With what a mapping says of severity, where and tolerate."""
        result = self
        if given := node.get("severity"):
            word = "warn" if given.value == "warning" else given.choice(("error", "warn", "off"))
            result = replace(result, severity=word)
        if given := node.get("where"):
            condition = Condition.read(given)
            result = replace(result, where=self.where & condition if self.where else condition)
        if given := node.get("tolerate"):
            result = replace(result, tolerate=_tolerance(given))
        return result

    def is_weaker_than(self, old: "Enforcement") -> bool:
        """Whether a row that failed the build before may pass it now."""
        is_narrower = self.where and not (old.where and old.where.implies(self.where))
        is_softer = (old.severity, self.severity) == ("error", "warn")
        was, now = (Decimal(str(each.tolerate or 0).removesuffix("%")) for each in (old, self))
        is_alike = not now or isinstance(old.tolerate, str) == isinstance(self.tolerate, str)
        return bool(is_narrower) or is_softer or now > was or not is_alike


def _tolerance(node: Node) -> int | str:
    text = node.text().replace(" ", "")
    if text.isascii() and text.isdigit():
        return node.whole_number()
    share = text.removesuffix("%")
    if text.endswith("%") and NUMBER.fullmatch(share) and 0 <= Decimal(share) < 100:
        return f"{Decimal(share):f}%"
    raise node.invalid("a number of rows, or a share below 100% such as 0.5%")
