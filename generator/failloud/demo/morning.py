"""The load-time incidents again, in one night, and the report of the morning after."""

from collections.abc import Collection

from failloud.demo import changed_unit, new_value, zeroed_field
from failloud.demo.stage import REPORT, Stage

NIGHT = {
    "new-value": (new_value.DAMAGE, new_value.REPAIR),
    "zeroed-field": (zeroed_field.DAMAGE, zeroed_field.REPAIR),
    "changed-unit": (changed_unit.DAMAGE, changed_unit.REPAIR),
}


def report(stage: Stage, incidents: Collection[str]) -> None:
    faults = [NIGHT[name] for name in incidents if name in NIGHT]
    if not faults:
        return
    stage.heading("The morning after: the report")
    stage.say("Suppose that the loads go wrong again one night, and nobody reads dbt's console.")
    for damage, _ in faults:
        stage.query(damage)
    stage.run_dbt("build", status=1)
    stage.failloud("report", "--save", "html", REPORT, status=1)
    stage.say("With --notify, each owner would have had a message. They send their data again.")
    for _, repair in faults:
        stage.query(repair)
    stage.run_dbt("build", status=0)
    stage.failloud("report", status=0)
