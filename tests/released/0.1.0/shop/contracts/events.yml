source: shop.events
time: happened_at
entity: order_id
lookback_days: 3
freshness: daily
fields:
  id: {unique: true}
  order_id: {constraints: {references: shop.orders.order_id}}
  state:
    transitions:
      order: [placed, paid, shipped, returned]
      allowed: {paid: [placed]}
      only_from: {returned: [shipped]}
      terminal: [returned]
