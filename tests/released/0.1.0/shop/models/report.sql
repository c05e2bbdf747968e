{{ config(materialized='incremental') }}
select
    case status when 'placed' then 'open' when 'paid' then 'done' else 'gone' end as stage,
    case status when 'placed' then 'unpaid' when 'paid' then 'settled' end as payment,
    case when status = 'payed' then 1 else 0 end as is_paid,
    case region when 'EU' then 'euro' when 'US' then 'dollar' end as currency,
    coalesce(customers.country, 'France') as country,
    -- failloud: allow silent-else the CASE has gone
    amount
from {{ source('shop', 'orders') }} as orders
left join {{ ref('customers') }} as customers on customers.id = orders.customer_id
