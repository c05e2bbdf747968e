"""A producer deletes an Avro field, and its reader fills in the default of 0."""

from failloud.demo.stage import LAST_DAY, Stage

_SHIPMENTS = f"""
    select
        2380 * (44 - age) + n as order_id,
        timestamp '{LAST_DAY}' - to_days(age) + to_seconds(36 * n) as shipped_at,
        210 + 10 * ((n + 7 * age) % 44) as return_shipping_cost_cents
    from range(45) as days(age), range(2380) as numbers(n)
"""
DAMAGE = f"""
    update raw.shipments set return_shipping_cost_cents = 0 where shipped_at > '{LAST_DAY} 00:26'
"""
REPAIR = f"create or replace table raw.shipments as {_SHIPMENTS}"
_BUILD = ("build", "--select", "source:shipping+")


def replay(stage: Stage) -> None:
    stage.add_files("zeroed-field")
    stage.query(REPAIR)
    stage.query(DAMAGE)

    stage.heading("A zeroed field: the green build")
    stage.say(
        "Shipping has deleted return_shipping_cost_cents from its Avro events. Your reader's"
        " schema gives that field a default of 0, so every event still loads."
    )
    stage.dbt(*_BUILD, status=0)
    stage.say(f"All is green, and the report says {_reimbursement(stage)}.")

    stage.heading("The red build")
    stage.say("The Avro schema is the contract, as it stands. Any field with a default is watched.")
    stage.failloud("generate", status=0)
    stage.dbt(*_BUILD, status=1)

    stage.heading("The fix")
    stage.say("The day keeps failing until it is repaired. Load its costs from the carrier's bill.")
    stage.query(REPAIR)
    stage.dbt(*_BUILD, status=0)
    stage.say(f"Green again, and now the report says {_reimbursement(stage)}.")


def _reimbursement(stage: Stage) -> str:
    [(orders, dollars), (_, before)] = stage.query(
        "select orders, dollars from reimbursements order by day desc limit 2"
    )
    return (
        f"the carrier owes ${dollars:,.0f} for yesterday's {orders:,} orders,"
        f" after ${before:,.0f} the day before"
    )
