source: shop.orders
version: 1.0.0
owner: {team: checkout, slack: "#checkout", escalation: checkout-oncall}
config: {tags: [finance], meta: {tier: 1}}
time: ordered_at
columns: strict
drift: true
accepted: [{date: 2026-03-10, until: 2026-03-11, reason: the shop was shut}]
unique: [order_id, line]
semantics:
  status: One of placed|paid|returned.
fields:
  order_id: {type: integer, required: true}
  line: {type: integer, constraints: {allowed_values: [1, 2]}}
  ordered_at: {type: timestamp, constraints: {min: 2026-01-01, not_in_future: true}}
  status: {type: string, default: placed, drift: true}
  region: {type: string, constraints: {length: {value: 2, severity: warn}}}
  customer_id: {type: integer, constraints: {references: customers.id}}
  email:
    type: string
    pii: true
    required: {where: "region = 'EU'"}
    constraints: {pattern: {value: '[^@]+@\w+', tolerate: 1%}}
  amount: {type: decimal, unit: cents, default: 0, drift: true}
  weight:
    type: integer
    constraints: {max: {value: 1000, tolerate: 2}}
    drift:
      metric: sum
      by: region
      direction: down
      warn: 10%
      error: 40%
      window_days: 21
      lookback_days: 7
      same_weekday: true
      lag: 1
      timezone: Europe/Paris
  coupon: {type: string, backfilled: true, drift: {metric: null_share}}
