"""A producer sends dollars where it sent cents, and the model still divides by 100."""

from failloud.demo.stage import LAST_DAY, Stage

_PAYMENTS = f"""
    create table raw.payments as
    select
        420 * (44 - age) + n as payment_id,
        timestamp '{LAST_DAY}' - to_days(age) + to_minutes(3 * n) as captured_at,
        cast(299 + 100 * ((n + age) % 21) as decimal(18, 2)) as amount
    from range(45) as days(age), range(420) as numbers(n)
"""
_YESTERDAY = f"captured_at >= '{LAST_DAY}'"
DAMAGE = f"update raw.payments set amount = amount / 100 where {_YESTERDAY}"
REPAIR = f"update raw.payments set amount = amount * 100 where {_YESTERDAY}"
_BUILD = ("build", "--select", "source:billing+")


def replay(stage: Stage) -> None:
    stage.add_files("changed-unit")
    stage.query(_PAYMENTS)
    stage.query(DAMAGE)

    stage.heading("A changed unit: the green build")
    stage.say("Payments has a new provider, which sends 12.99 where the old one sent 1299.")
    stage.dbt(*_BUILD, status=0)
    stage.say(f"All is green, and the report says {_takings(stage)}.")

    stage.heading("The red build")
    stage.say('The contract describes the amount as "in cents". That is all failloud needs.')
    stage.failloud("generate", status=0)
    stage.dbt(*_BUILD, status=1)

    stage.heading("The fix")
    stage.say("Payments converts the provider's amounts to cents, and sends the day again.")
    stage.query(REPAIR)
    stage.dbt(*_BUILD, status=0)
    stage.say(f"Green again, and now the report says {_takings(stage)}.")


def _takings(stage: Stage) -> str:
    [(dollars, average)] = stage.query(
        f"select dollars, average_dollars from takings where day = '{LAST_DAY}'"
    )
    return f"the shop took ${dollars:,.2f} yesterday, ${average:,.2f} a payment"
