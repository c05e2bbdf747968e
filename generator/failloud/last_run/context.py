"""What each failure is told with: its owner, what it reaches, and what must stay hidden."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from failloud.core.words import series
from failloud.last_run.artifacts import Run
from failloud.last_run.checks import describes
from failloud.last_run.graph import Node
from failloud.project import Binding
from failloud.report import Finding

NO_DETAILS: dict[str, Any] = {
    **dict.fromkeys(("relation", "field", "owner", "rows", "day", "query", "accept", "test")),
    **dict.fromkeys(("values", "held_back", "models", "exposures"), ()),
}
_QUOTED = re.compile(r"""'.*'|(?<=: )".*"|(?<=[(=] )".*"|(?<=\)=)\(.*\)""")
_SQL_EXCERPT = re.compile(r"(?s)\n\s*(?:LINE \d+:|> in macro |compiled code at ).*")


@dataclass(frozen=True)
class Context:
    run: Run
    bindings: Sequence[Binding]
    shows_values: bool

    def completed(
        self, finding: Finding, node: Node, subject: Node, contact: str | None
    ) -> Finding:
        """With every key of `details`, and notes on whose it is and what it reaches."""
        below = self.run.graph.descendants(subject)
        models = [each for each in below if each.kind in ("model", "snapshot")]
        results = (self.run.results.get(model.id) for model in models)
        held_back = [each.node.name for each in results if each and each.status == "skipped"]
        exposures = [each.name for each in below if each.kind == "exposure"]
        others = [model.name for model in models if model.name not in held_back]
        labelled = {
            "owner": contact,
            "held back": series(held_back),
            "reaches": series(others),
            "exposures": series(exposures),
        }
        details = {
            "relation": subject.name,
            "test": None if node == subject else node.name,
            "held_back": held_back,
            "models": [model.name for model in models],
            "exposures": exposures,
        }
        return replace(
            finding,
            notes=(*finding.notes, *(f"{k}: {text}" for k, text in labelled.items() if text)),
            details={**NO_DETAILS, **details, **finding.details},
        )

    def contracts_above(self, node: Node) -> list[Binding]:
        nodes = [node, *self.run.graph.ancestors(node)]
        return [each for each in self.bindings if any(describes(each, node) for node in nodes)]

    def may_quote(self, node: Node) -> bool:
        """Whether no value that the node reads can be a hidden one."""
        contracts = (binding.contract for binding in self.contracts_above(node))
        fields = (f for each in contracts for f in (*each.fields.values(), *each.members.values()))
        return self.shows_values and not any(field.pii for field in fields)

    def reason(self, node: Node, message: str, *, is_personal: bool = False) -> str:
        """An error on one line. A warehouse quotes the value that it stumbled on."""
        line = " ".join(_SQL_EXCERPT.sub("", message).split())
        line = re.sub(r"^\w+ Error in \w+ \S+ \(.*?\) ", "", line)
        is_safe = self.may_quote(node) and not is_personal
        return (line if is_safe else _QUOTED.sub("(hidden)", line))[:500]
