"""Four dbt calls: select the relations, survey them, profile them, and try the rules."""

import itertools
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from failloud.audit.auditor import Auditor
from failloud.audit.mapped_columns import columns_tested_by_value
from failloud.core.errors import InputError, Place
from failloud.init.drafting import drafts_folder
from failloud.learn import findings, replay, writing
from failloud.learn.lacking import Known
from failloud.learn.privacy import SHAPES
from failloud.learn.profile import PROFILE_LIMITS
from failloud.learn.selection import Selected, select
from failloud.learn.study import Study, lines_by_rule
from failloud.learn.survey import SURVEY_LIMITS
from failloud.project import Binding, Bindings, Project
from failloud.project.binding import bind_keys
from failloud.project.dialect import choose_dialect
from failloud.project.layout import PROJECT_FILE
from failloud.report import Finding
from failloud.rules.guards.base import Guard
from failloud.warehouse import Dbt


class Learner:
    """It writes nothing: `files` has the new text of each contract."""

    def __init__(self, project: Project, dbt: Dbt, days: int) -> None:
        self._project, self._dbt, self._days = project, dbt, days
        bindings = Bindings(project)
        self._bound = bindings.all
        auditor = Auditor(project, bindings, choose_dialect(project).name)
        self._tested = columns_tested_by_value(auditor)
        self._studies: list[Study] = []
        self.files: dict[str, str] = {}
        self.findings: list[Finding] = []

    def learn(self, selector: str | None) -> int:
        """Gives the number of relations that it learnt from."""
        for selected in select(self._project, self._dbt, selector):
            study = self._study(selected)
            if cause := selected.obstacle:
                finding = findings.not_learnt(selected.relation, study.place, cause, "warning")
                self.findings.append(finding)
            else:
                self._studies.append(study)
        asked = [(study, study.survey_request()) for study in self._studies]
        for study, answer in self._ask("_survey", asked, days=self._days, **SURVEY_LIMITS):
            study.take_survey(answer)
        asked = [(study, study.profile_request()) for study in self._studies]
        for study, answer in self._ask("_profile", asked, **PROFILE_LIMITS):
            study.take_profile(answer)
        self._try_rules()
        for study in self._studies:
            self._write(study)
        return len(self._studies)

    def _study(self, selected: Selected) -> Study:
        relation = selected.relation
        existing = [binding for binding in self._bound if binding.relation == relation]
        places = (
            *(binding.contract.place for binding in existing),
            *(entry.node.place for entry in self._project.properties.of(relation)),
            Place(PROJECT_FILE),
        )
        editable = next(filter(self._is_editable, existing), None)
        tested, hides_later = self._tested.get(relation, {}), "failloud_as_of" in self._dbt.vars
        return Study(selected, existing, editable, places[0], tested, self._days, hides_later)

    def _is_editable(self, binding: Binding) -> bool:
        """A contract that `bind` adjusts, or that lies outside the project, is another team's."""
        contract, root = binding.contract, self._project.folder.root
        return (
            contract.format == "native"
            and contract.place.path.endswith((".yml", ".yaml"))
            and (root / contract.place.path).resolve().is_relative_to(root)
            and self._project.settings.bind.keys().isdisjoint(bind_keys(contract))
        )

    def _ask(
        self, macro: str, asked: Sequence[tuple[Study, Any]], **shared: Any
    ) -> Iterator[tuple[Study, Any]]:
        items = [item for _, item in asked]
        answers = self._dbt.ask_each(macro, items, shared | {"shapes": SHAPES})
        for (study, _), answer in zip(asked, answers, strict=True):
            if isinstance(answer, InputError):
                self._give_up(study, answer)
            else:
                yield study, answer

    def _give_up(self, study: Study, error: InputError) -> None:
        if study in self._studies:
            self._studies.remove(study)
            relation = study.selected.relation
            self.findings.append(findings.not_learnt(relation, study.place, error.cause, "error"))

    def _try_rules(self) -> None:
        """Replays the proposed guards, and runs the rules that are there already."""
        new = [(study, guards) for study in self._studies if (guards := study.guards())]
        old = [(study, each) for study in self._studies for each in study.existing if each.calls]
        items = [
            *(study.replay_request(guards) for study, guards in new),
            *(study.check_request(binding) for study, binding in old),
        ]
        answers = self._dbt.ask_each("_trial", items, {})
        for n, ((study, binding), answer) in enumerate(zip(new + old, answers, strict=True)):
            if isinstance(answer, InputError):
                self._give_up(study, answer)
            elif n < len(new):
                study.take_replay(binding, lines_by_rule(answer))
            else:
                self.findings += findings.disagreements(binding, lines_by_rule(answer))

    def _write(self, study: Study) -> None:
        relation, place = study.selected.relation, study.place
        existing = [binding.contract for binding in study.existing]
        # A day that is accepted for the whole contract would quieten its older guards too.
        replay.accept(study.proposals, study.unusual, not any(c.of(Guard) for c in existing))
        wanted = Known(self._project, relation, existing).lacking(study.proposals)
        added = repr(wanted)
        if wanted and study.editable:
            path = study.editable.contract.place.path
            before = self._project.folder.read_verbatim(path)
            text, wanted = writing.extended(before, wanted)
            self.files |= {path: text} if text != before else {}
        if wanted:
            head, summary = study.heading()
            place = Place(self._free_path(str(relation)))
            beside = [contract.place.path for contract in existing]
            self.files[place.path] = writing.new_text(head, wanted, summary, beside)
        survey = study.questions.survey
        self.findings += findings.too_little_data(relation, place, study.rows, survey.arrivals)
        if survey.skipped:
            self.findings.append(findings.skipped_columns(relation, place, survey.skipped))
        if accepted := [each for each in study.unusual if each.day in added]:
            self.findings.append(findings.accepted_days(relation, place, accepted))

    def _free_path(self, name: str) -> str:
        folder, stem = self._project.folder, re.sub(r"[^\w-]", "_", name.replace(".", "__")).lower()
        names = (f"{stem}{f'_{n}' if n > 1 else ''}.yml" for n in itertools.count(1))
        paths = (posixpath.join(drafts_folder(self._project), name) for name in names)
        return next(path for path in paths if path not in self.files and not folder.exists(path))
