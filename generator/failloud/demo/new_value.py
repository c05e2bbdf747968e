"""A producer adds an order status, and an old ELSE counts it as cancelled."""

from failloud.demo.stage import Stage

_ORDERS = """
    create table raw.orders as
    select
        i as order_id,
        case
            when i < 340 then 'awaiting_stock'
            when i < 570 then 'cancelled'
            else ['pending', 'paid', 'picked', 'shipped', 'delivered', 'refunded'][1 + i % 6]
        end as status
    from range(10960) as numbers(i)
"""
DAMAGE = "insert into raw.orders select 20000 + i, 'disputed' from range(85) as numbers(i)"
REPAIR = "delete from raw.orders where status = 'disputed'"
_TEST = "tests/failloud/failloud_checkout_orders.sql"
_BUILD = ("build", "--select", "source:checkout+")


def replay(stage: Stage) -> None:
    stage.add_files("new-value")
    stage.query(_ORDERS)

    stage.heading("A new order status: the green build")
    stage.say("Checkout has started to send the status awaiting_stock. Nobody read their notice.")
    stage.dbt(*_BUILD, status=0)
    [(really,)] = stage.query("select count(*) from raw.orders where status = 'cancelled'")
    stage.say(f"All is green, and the report says {_cancellations(stage)}. Only {really} were.")

    stage.heading("The red build")
    stage.say("The contract lists the statuses in a sentence. failloud makes a test of it.")
    stage.failloud("generate", status=0)
    stage.dbt(*_BUILD, status=1)

    stage.heading("The cause")
    stage.failloud("audit", "models/orders", status=1)

    stage.heading("The fix")
    stage.say("Give every status its own WHEN, and accept the new one into the contract.")
    before = stage.folder.read(_TEST)
    arms = "when 'cancelled' then 'cancelled'\n        when 'awaiting_stock' then 'held'"
    stage.edit("models/orders/silver_orders.sql", {"else 'cancelled'": arms})
    value = ("--field", "status", "--value", "awaiting_stock", "--reason", "back orders")
    stage.failloud("accept", "contracts/orders.yml", *value, status=0)
    stage.say("The reviewer sees one new line in the test:")
    stage.show_diff(_TEST, before)
    stage.dbt(*_BUILD, status=0)
    stage.say(f"Green again, and now the report says {_cancellations(stage)}.")


def _cancellations(stage: Stage) -> str:
    [(orders, cancelled)] = stage.query("select orders, cancelled from cancellations")
    return f"{cancelled} of {orders:,} orders were cancelled ({cancelled / orders:.1%})"
