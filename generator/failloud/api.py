"""The Python API. Import its names from `failloud`."""

import os
import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from failloud.contract.load import read_one_contract
from failloud.core.clock import moment
from failloud.core.errors import InputError as InputError
from failloud.gate.rows.events import EventRules

StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Violation:
    """One way in which an event or a file departs from its contract."""

    rule: str
    field: str | None
    message: str
    line: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}" if self.line else self.message


class ContractViolation(ValueError):
    """An event or a file breaks its contract. `violations` holds every way in which it does."""

    def __init__(self, message: str, violations: Sequence[Violation]) -> None:
        super().__init__(message, violations)  # both, so that it survives a worker's pickling
        self.violations = tuple(violations)

    def __str__(self) -> str:
        return "\n  ".join([self.args[0], *map(str, self.violations)])


class LoadedContract:
    """A contract that is ready to check data. `load_contract` makes one."""

    def __init__(self, path: StrPath, dataset: str | None = None) -> None:
        self._model = read_one_contract(Path(path), dataset)
        self._events = EventRules(self._model)
        self.dataset = self._model.dataset

    def _breach(self, subject: str, violations: Sequence[Violation]) -> ContractViolation:
        owner = f" ({self._model.owner})" if str(self._model.owner) else ""
        return ContractViolation(
            f"{subject} breaks the contract {self.dataset}{owner}:", violations
        )


Contract = LoadedContract
"""The public name. Inside the package, a Contract is what was read from the file."""


def load_contract(path: StrPath, dataset: str | None = None) -> Contract:
    """Read a contract in any format. `dataset` picks one from a file that describes several."""
    return Contract(path, dataset)


def validate(event: Mapping[str, object], contract: Contract, *, as_of: date | None = None) -> None:
    """Raise ContractViolation if the event breaks a rule. One of severity `warn` only warns."""
    if not isinstance(contract, Contract) or not hasattr(event, "get"):
        raise TypeError("validate takes one event, as a mapping, and what load_contract returns")
    violations = []
    for breach in contract._events.broken_by(event, as_of):
        if breach.is_error:
            violations.append(Violation(breach.rule, breach.field, breach.message))
        else:
            warnings.warn(f"{contract.dataset}: {breach.message}", stacklevel=2)
    if violations:
        raise contract._breach("the event", violations)


def check_file(
    contract: Contract | StrPath,
    file: StrPath,
    *,
    state: StrPath | None = None,
    quarantine: StrPath | None = None,
    as_of: date | str | None = None,
    canary: Sequence[str] | str = (),
    canary_timeout: float = 60,
) -> list[Violation]:
    """`failloud gate` for one file: raise ContractViolation, or return what only warns.

    That includes each clause that could not be checked.
    """
    from failloud.gate.history.canary import Canary
    from failloud.gate.run import Gate

    loaded = contract if isinstance(contract, Contract) else Contract(contract)
    command = shlex.split(canary) if isinstance(canary, str) else canary
    gate = Gate(
        loaded._model,
        moment(datetime.fromisoformat(as_of) if isinstance(as_of, str) else as_of),
        state=Path(state) if state else None,
        quarantine=Path(quarantine) if quarantine else None,
        canary=Canary(command, canary_timeout) if command else None,
    )
    outcome = gate.admit(Path(file))
    violations = [
        Violation(
            each.rule,
            each.details.get("field"),
            "; ".join(each.in_words()),
            each.place.line if each.place.path == outcome.path.as_posix() else None,
        )
        for each in (*outcome.findings, *gate.unchecked())
        if (each.severity == "error") != outcome.is_accepted and each.rule != "already-accepted"
    ]
    if not outcome.is_accepted:
        held = f", now in {outcome.held_at}," if outcome.held_at else ""
        raise loaded._breach(f"{file}{held}", violations)
    return violations
