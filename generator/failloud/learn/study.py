"""One relation: what to ask the warehouse of it at each step, and what is known so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any

from failloud.backtest.findings import Line
from failloud.backtest.run import requested_test
from failloud.core.errors import Place
from failloud.core.words import count
from failloud.init.trial import trial
from failloud.learn import replay
from failloud.learn.profile import Questions
from failloud.learn.proposals import Proposals, Proposer
from failloud.learn.selection import Selected
from failloud.learn.survey import read_survey
from failloud.project import Binding
from failloud.rules.statements.calendar import lookback

_WINDOW_DAYS = 56
"""What a guard compares a day with."""


@dataclass(eq=False)
class Study:
    selected: Selected
    existing: Sequence[Binding]
    editable: Binding | None
    place: Place
    tested: Mapping[str, set[Place]]
    days: int
    hides_later: bool
    questions: Questions = field(init=False)
    proposals: Proposals = field(init=False)
    rows: int = 0
    unusual: Sequence[replay.Unusual] = ()

    @property
    def _times(self) -> list[str]:
        stated = (binding.contract.time for binding in self.existing)
        return [time.lower() for time in (*stated, *self.selected.times) if time]

    def survey_request(self) -> dict[str, Any]:
        return {"relation": self.selected.relation, "times": self._times}

    def take_survey(self, answer: Mapping[str, Any]) -> None:
        fields = (each for binding in self.existing for each in binding.contract.fields.values())
        personal = self.selected.personal | {each.name.lower() for each in fields if each.pii}
        survey = read_survey(answer, self.days, self._times, personal)
        self.questions = Questions(survey, self.selected.relation.name, self.tested)

    @property
    def _scanned_days(self) -> int | None:
        """Rules that join a contract with no look-back must hold for every row."""
        if not self.questions.survey.dated:
            return None
        own = lookback(self.editable.contract) if self.editable else {"lookback": {"days": 0}}
        return max(self.days, own["lookback"]["days"]) if own else None

    def _scope(self, days: int | None) -> dict[str, Any]:
        if not (arrivals := self.questions.survey.arrivals):
            return {"time": None}
        scope = {"time": arrivals.column.quoted, "has_undated": arrivals.has_undated}
        return scope | {"days": days, "hides_later": self.hides_later}

    def profile_request(self) -> dict[str, Any]:
        where = {"relation": self.selected.relation, "scope": self._scope(self._scanned_days)}
        return where | self.questions.request()

    def take_profile(self, answer: Mapping[str, Any]) -> None:
        proposer = Proposer(self.questions, self.questions.answered(answer))
        self.proposals, self.rows = proposer.proposals(), proposer.rows

    def guards(self) -> Binding | None:
        contract = self.questions.survey.dated and trial(replay.guards_only(self.proposals))
        return Binding(self.selected.relation, contract) if contract else None

    def replay_request(self, guards: Binding) -> dict[str, Any]:
        days = max(self.days - _WINDOW_DAYS, replay.LOOKBACK_DAYS)
        return requested_test(guards) | {"replay": days}

    def take_replay(self, guards: Binding, lines: Mapping[int, Sequence[Line]]) -> None:
        verdicts = {
            ("".join(call.rule.fields), call.macro): lines.get(number, ())
            for number, call in enumerate(guards.calls, 1)
        }
        if dated := self.questions.survey.dated:
            self.unusual = replay.keep_quiet(self.proposals, verdicts, dated)

    def check_request(self, binding: Binding) -> dict[str, Any]:
        """An existing contract's test, which hides the columns just found personal too."""
        personal = {n.lower() for n, each in self.proposals.fields.items() if "pii" in each.keys}
        fields = {
            name: replace(each, pii=each.pii or name.lower() in personal)
            for name, each in binding.contract.fields.items()
        }
        hiding = replace(binding, contract=replace(binding.contract, fields=fields))
        return requested_test(hiding) | {"scope": self._scope(None)} | lookback(binding.contract)

    def heading(self) -> tuple[dict[str, object], str]:
        """The first keys of a new contract, and what it was learnt from."""
        relation, dated = self.selected.relation, self.questions.survey.dated
        head: dict[str, object] = {"source" if relation.source else "model": str(relation)}
        teams = (binding.contract.owner.team for binding in self.existing)
        if owner := next(filter(None, teams), self.selected.owner):
            head["owner"] = owner
        if not dated:
            return head, count(self.rows, "row")
        head |= {k: v for k, v in self.proposals.whole.keys.items() if k in ("time", "lag")}
        if dated.has_older and self._scanned_days:
            head["lookback_days"] = min(self.days, replay.LOOKBACK_DAYS)
        return head, f"{count(self.rows, 'row')} up to {dated.last_day}"


def lines_by_rule(rows: Sequence[Sequence[Any]]) -> Mapping[int, Sequence[Line]]:
    lines = defaultdict(list)
    for number, day, grade, value, counted in rows:
        lines[int(number)].append(Line(day, int(grade or 0), value, int(Decimal(counted or 0))))
    return lines
